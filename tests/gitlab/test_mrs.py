import pytest

from tests.gitlab.answers import answers
from tests.gitlab.rows import ago, job, listed, merge, pipeline, user
from tests.gitlab.service import API, pages

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize(("edition", "looked_up"), [("", {"1", "2", "3"}), ("enterprise", {"3"})])
def test_failing_rows_come_first_and_unchecked_ones_never_look_green(project, gitlab, edition, looked_up):
    gitlab.edition = edition
    red = gitlab.pipeline(pipeline(71, "failed"), [job(1, "unit", "failed")])
    conflicted = {"merge_status": "cannot_be_merged", "draft": True, "blocking_discussions_resolved": False}
    rows = [
        gitlab.merge(merge(1, **conflicted), ["approver"]),
        gitlab.merge(merge(2, head_pipeline=red), left=2),
        gitlab.merge(merge(3, head_pipeline=pipeline(sha="b" * 40), merge_status="unchecked")),
        merge(4, updated_at=ago(200_000)),
    ]
    gitlab.board(rows)

    board, numbers = answers(project, "gl-mrs", "gl-mrs:failed,iids", env={"SUPERTOOL_ENRICH_CAP": "3"})

    assert board.splitlines() == [
        "acme/tools/demo: 4 MRs with author=@me,state=opened; anyauthor shows everyone's",
        "!2 RED failed: unit (job #1) | needs 2 approvals | 2h 1 file | author: Change 2",
        "!4 pipeline ? | approval ? | 2d | author: Change 4",
        "!3 success on an older commit | no approval | 2h 1 file | conflict? | author: Change 3",
        "!1 success | approved | 2h 1 file | conflict draft threads | author: Change 1",
        "\u26a0 2 unchecked; gl-mr:N:status reads one",
        "? = UNKNOWN (past enrich_cap=3)",
        "Why: gl-mr:2:why",
    ]
    assert [line for line in numbers.splitlines() if not line.startswith("#")] == ["2", "4", "3"]
    assert {each.path.split("/")[-2] for each in gitlab.requests if each.path.endswith("/approvals")} == looked_up


def test_the_community_edition_answers_a_board_in_three_requests(project, gitlab):
    gitlab.edition = "community"
    gitlab.board([gitlab.merge(merge(number), ["approver"]) for number in range(1, 31)])

    assert project.run("gl-mrs").out.count(" success | approved | 2h 1 file") == 30
    assert len(gitlab.requests) == 3


QUERIES = {
    "gl-mrs": {"scope": "created_by_me", "state": "opened"},
    "gl-mrs:anyauthor,state=all,label=a b,label=c&d": {"state": "all", "labels": "a b,c&d"},
    "gl-mrs:reviewer=@me,target-branch=main": {"reviewer_username": "me", "target_branch": "main", "state": "opened"},
    "gl-mrs:::author=x,search=:id :branch": {"author_username": "x", "search": ":id :branch", "state": "opened"},
}


def test_filters_reach_gitlab_as_typed(project, gitlab):
    gitlab.board([])
    gitlab.on("GET", f"{API}/user", user("me"))

    told = answers(project, *QUERIES)

    sent = [request.query for request in gitlab.requests if request.query]
    paging = {"order_by": "updated_at", "per_page": "50", "page": "1", "with_merge_status_recheck": "true"}
    assert [query for query in QUERIES.values() if query | paging not in sent] == []
    assert all(text.startswith("acme/tools/demo: no MRs with ") for text in told)
    assert "not comments" in told[-1]


@pytest.mark.parametrize(
    ("counted", "total", "rest"),
    [(True, "130", "80 more not read: per=130"), (False, "more than 50", "more not read: per=1000")],
)
def test_a_long_list_is_paged_or_said_to_be_cut(project, gitlab, counted, total, rest):
    gitlab.serve("merge_requests", pages([listed(merge(n)) for n in range(1, 131)], counted))

    cut, whole = answers(project, "gl-mrs:nopipe", "gl-mrs:iids,per=200")

    assert f"the 50 last updated of {total} MRs" in cut and rest in cut and "were not read" in cut
    assert sum(line.isdigit() for line in whole.splitlines()) == 130
    assert len(gitlab.requests) == 3
