"""The pipelines, approvals and sizes of many merge requests in one GraphQL query. REST takes two requests each."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import partial
from typing import Any
from urllib.parse import urljoin

from presets._shared.forge.client import PAGE_SIZE
from presets._shared.forge.gitlab.api import Api
from presets._shared.forge.gitlab.merges import Approvals, Merge, tests_another_commit, username
from presets._shared.forge.gitlab.pipelines import parse_pipeline, remember_pipeline
from presets._shared.forge.replies import as_list, reading
from presets._shared.render import Unknown

Found = tuple[Merge, Approvals]

_FIELDS = "iid diffStatsSummary{fileCount} approvedBy{nodes{username}} headPipeline{id status sha ref path project{id}}"
_RULES = "approvalsLeft"  # The Community Edition has no such field.


def look_up(api: Api, merges: Sequence[Merge]) -> dict[int, Found]:
    """Only those that it settles. GraphQL hides a pipeline that ran on an older commit, for one."""
    found = {}
    for start in range(0, len(merges), PAGE_SIZE):
        listed = {str(merge.iid): merge for merge in merges[start : start + PAGE_SIZE]}
        for node in _nodes(api, list(listed)):
            if (each := reading(node, partial(_completed, api, listed))) and not isinstance(each, Unknown):
                found[each[0].iid] = each
    return found


def _nodes(api: Api, iids: list[str]) -> list[Any]:
    def ask(fields: str) -> Any:
        chosen = f"mergeRequests(iids: {json.dumps(iids)}){{nodes{{{fields}}}}}"
        return api.graphql(f"{{project(fullPath: {json.dumps(api.slug)}){{{chosen}}}}}")

    reply = ask(f"{_FIELDS} {_RULES}")
    if isinstance(reply, dict) and f"'{_RULES}'" in str(reply.get("errors")):
        reply = ask(_FIELDS)
    # A field that failed is null, which would read as "none".
    nodes = reading(
        reply, lambda body: [] if body.get("errors") else as_list(body["data"]["project"]["mergeRequests"]["nodes"])
    )
    return [] if isinstance(nodes, Unknown) else nodes


def _completed(api: Api, listed: dict[str, Merge], node: Any) -> Found | None:
    merge, run, files = listed[node["iid"]], node["headPipeline"], int(node["diffStatsSummary"]["fileCount"])
    # Only a request for the one merge is sure to make GitLab look for conflicts.
    if not run or not files or (merge.state == "opened" and merge.conflicts == "not computed"):
        return None
    ids = {"id": run["id"].rpartition("/")[2], "project_id": run["project"]["id"].rpartition("/")[2]}
    pipeline = parse_pipeline(run | ids | {"status": run["status"].lower(), "web_url": urljoin(merge.url, run["path"])})
    if tests_another_commit(merge, pipeline):
        return None
    remember_pipeline(api, pipeline)
    left = node.get(_RULES)
    approvals = Approvals(list(map(username, node["approvedBy"]["nodes"])), None if left is None else int(left))
    return merge._replace(pipeline=pipeline, files=str(files)), approvals
