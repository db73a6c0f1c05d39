"""Replies of GitLab's REST API, cut down to the fields that the ops read."""

import time

PATH = "acme/tools/demo"
PROJECT_ID = 5
WEB = f"https://gitlab.test/{PATH}"
SHA = "a1" * 20


def ago(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(time.time() - seconds))


def user(name):
    return {"id": 1, "username": name, "name": name, "state": "active"}


def pipeline(id=70, status="success", **changes):
    row = {"id": id, "project_id": PROJECT_ID, "status": status, "ref": "topic", "sha": SHA, "created_at": ago(600)}
    return {**row, "web_url": f"{WEB}/-/pipelines/{id}", **changes}


def job(id, name, status="success", **changes):
    started = status in ("success", "failed", "running")
    row = {
        "id": id,
        "name": name,
        "stage": "test",
        "status": status,
        "allow_failure": False,
        "created_at": ago(600),
        "started_at": ago(300) if started else None,
        "finished_at": ago(60) if status in ("success", "failed") else None,
        "erased_at": None,
        "tag_list": [],
        "runner": None,
        "pipeline": {key: pipeline()[key] for key in ("id", "project_id", "ref", "sha", "status")},
        "web_url": f"{WEB}/-/jobs/{id}",
    }
    return {**row, **({"failure_reason": "script_failure"} if status == "failed" else {}), **changes}


def merge(iid=7, **changes):
    row = {
        "id": 1000 + iid,
        "iid": iid,
        "title": f"Change {iid}",
        "description": "It adds a cart.",
        "state": "opened",
        "draft": False,
        "author": user("author"),
        "reviewers": [],
        "labels": [],
        "source_branch": "topic",
        "target_branch": "main",
        "source_project_id": PROJECT_ID,
        "target_project_id": PROJECT_ID,
        "sha": SHA,
        "merge_status": "can_be_merged",
        "detailed_merge_status": "mergeable",
        "has_conflicts": False,
        "blocking_discussions_resolved": True,
        "user_notes_count": 0,
        "created_at": ago(90000),
        "updated_at": ago(7200),
        "merged_at": None,
        "merge_commit_sha": None,
        "squash_commit_sha": None,
        "web_url": f"{WEB}/-/merge_requests/{iid}",
        "changes_count": "1",
        "head_pipeline": pipeline(),
    }
    return {**row, **changes}


def listed(row):
    """A merge request as a list gives it."""
    return {key: value for key, value in row.items() if key not in ("changes_count", "head_pipeline")}


def node(row, approvers, left):
    """A merge request as GraphQL gives it: with no pipeline unless that ran on its head."""
    run = row.get("head_pipeline")
    is_of_head = isinstance(run, dict) and run.get("sha") == row["sha"]
    head = is_of_head and {
        "id": f"gid://gitlab/Ci::Pipeline/{run['id']}",
        "status": run["status"].upper(),
        "sha": run["sha"],
        "ref": run["ref"],
        "path": run["web_url"].removeprefix("https://gitlab.test"),
        "project": {"id": f"gid://gitlab/Project/{run['project_id']}"},
    }
    return {
        "iid": str(row["iid"]),
        "headPipeline": head or None,
        "diffStatsSummary": {"fileCount": int((row.get("changes_count") or "0").rstrip("+"))},
        "approvedBy": {"nodes": [{"username": name} for name in approvers]},
        "approvalsLeft": left,
    }


def diff(path, text="@@ -1 +1,2 @@\n-old\n+new\n+more\n", **changes):
    flags = dict.fromkeys(("new_file", "renamed_file", "deleted_file", "collapsed", "too_large"), False)
    return {"old_path": path, "new_path": path, "diff": text, **flags, **changes}


def discussion(body, seconds=3600, **changes):
    note = {"body": body, "author": user("reviewer"), "created_at": ago(seconds), "system": False, "resolvable": False}
    return {"id": "d" * 40, "individual_note": not changes.get("resolvable"), "notes": [{**note, **changes}]}


def issue(iid=3, **changes):
    row = {
        "id": 2000 + iid,
        "iid": iid,
        "title": f"Fault {iid}",
        "description": "The cart is empty.",
        "state": "opened",
        "confidential": False,
        "author": user("reporter"),
        "assignees": [],
        "labels": [],
        "milestone": None,
        "due_date": None,
        "updated_at": ago(7200),
        "web_url": f"{WEB}/-/issues/{iid}",
    }
    return {**row, **changes}


def runner(id, tags=(), contact=60, **changes):
    """With its details. A list leaves out the last three keys."""
    row = {"id": id, "description": f"runner-{id}", "name": None, "active": True, "paused": False}
    details = {"tag_list": list(tags), "run_untagged": not tags, "contacted_at": contact and ago(contact)}
    return {**row, **details, **changes}
