"""A scripted GitLab on loopback, and the real glab pointed at it."""

import json
import re
from urllib.parse import quote

from tests.forge.fake import Answer, Fake, paged
from tests.gitlab import rows
from tests.support import program

HOST = "gitlab.test"
API = "api/v4"
PROJECT = f"projects/{quote(rows.PATH, safe='')}"


class GitLab(Fake):
    """`edition` is that of its GraphQL API, which without one answers nothing."""

    def __init__(self, edition="", **settings):
        super().__init__(**settings)
        self.edition, self._nodes = edition, {}
        self.on("GET", "api/graphql", self._graphql)

    def _graphql(self, request):
        query = request.query["query"]
        if not self.edition:
            return {"data": {"project": None}}
        if self.edition == "community" and "approvalsLeft" in query:
            return {"errors": [{"message": "Field 'approvalsLeft' doesn't exist on type 'MergeRequest'"}]}
        assert f'project(fullPath: "{rows.PATH}")' in query
        asked = [self._nodes[iid] for iid in json.loads(re.search(r"iids: (\[.*?\])", query)[1]) if iid in self._nodes]
        nodes = [{key: value for key, value in node.items() if key in query} for node in asked]
        return {"data": {"project": {"mergeRequests": {"nodes": nodes}}}}

    def serve(self, path, answer, method="GET"):
        """A path within the project, by its name and by its id. A list is served in pages."""
        for project in (PROJECT, f"projects/{rows.PROJECT_ID}"):
            self.on(method, f"{API}/{project}/{path}", pages(answer) if isinstance(answer, list) else answer)

    def pipeline(self, row, jobs=(), triggers=()):
        self.serve(f"pipelines/{row['id']}", row)
        self.serve(f"pipelines/{row['id']}/jobs", list(reversed(jobs)))
        self.serve(f"pipelines/{row['id']}/bridges", list(triggers))
        return row

    def job(self, row, log=b""):
        self.serve(f"jobs/{row['id']}", row)
        self.serve(f"jobs/{row['id']}/trace", log)
        return row

    def merge(self, row, approvers=(), left=0, discussions=(), diffs=(), closes=()):
        path = f"merge_requests/{row['iid']}"
        self.serve(path, row)
        approved_by = [{"user": rows.user(name)} for name in approvers]
        self.serve(f"{path}/approvals", {"approved_by": approved_by, "approvals_left": left})
        self._nodes[str(row["iid"])] = rows.node(row, approvers, left)
        self.serve(f"{path}/discussions", list(discussions))
        self.serve(f"{path}/diffs", list(diffs))
        self.serve(f"{path}/closes_issues", list(closes))
        return row

    def board(self, merges):
        def chosen(request):
            branch = request.query.get("source_branch")
            return pages([rows.listed(row) for row in merges if branch in (None, row["source_branch"])])(request)

        self.serve("merge_requests", chosen)

    def issue(self, row, discussions=(), related=()):
        self.serve(f"issues/{row['iid']}", row)
        self.serve(f"issues/{row['iid']}/discussions", list(discussions))
        self.serve(f"issues/{row['iid']}/related_merge_requests", list(related))

    def fleet(self, runners, jobs=()):
        def in_scope(request):
            scope = request.query["scope[]"]
            wanted = ("success", "failed") if scope in ("success", "failed") else (scope,)
            return pages([job for job in jobs if job["status"] in wanted])(request)

        self.serve("runners", [dict(list(runner.items())[:5]) for runner in runners])
        self.serve("jobs", in_scope)
        for runner in runners:
            self.on("GET", f"{API}/runners/{runner['id']}", runner)


def pages(listed, counted=True):
    """GitLab leaves the total out of a very long list."""

    def page(request):
        answer = paged(request, listed, usual=20)
        following = int(request.query.get("page", 1)) + 1 if answer.headers else ""
        answer.headers |= {"X-Next-Page": following, **({"X-Total": len(listed)} if counted else {})}
        return answer

    return page


def not_found():
    return Answer({"message": "404 Not found"}, 404)


def glab_environment(fake, folder, token="made-up", hosts=()):
    """Every host that glab could choose leads to the fake, the public one included."""
    server = {"api_host": f"127.0.0.1:{fake.port}", "api_protocol": "http", **({"token": token} if token else {})}
    settings = {"check_update": False, "telemetry": False, "hosts": dict.fromkeys((HOST, "gitlab.com", *hosts), server)}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yml").write_text(json.dumps(settings))
    (folder / "config.yml").chmod(0o600)
    return {"GLAB_CONFIG_DIR": str(folder), "GITLAB_HOST": HOST}


def point_glab_at(fake, project):
    """Make the project a clone of the fake's, with glab on its PATH."""
    (project.bin / "glab").symlink_to(program("glab", "gitlab"))
    project.env |= glab_environment(fake, project.home / "glab")
    project.git("init", "-q", "-b", "main")
    project.git("remote", "add", "origin", f"git@{HOST}:{rows.PATH}.git")
