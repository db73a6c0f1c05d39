"""git-rebase, and what git-status and git-push say of a rebased branch."""

import pytest

from tests.git.scratch import last_line


def next_op(out):
    return [line for line in out.splitlines() if line.startswith("Next: ")]


def test_a_pushed_branch_is_rebased_and_every_op_gives_the_same_advice(cloned):
    cloned.fork({"c.txt": "base\n"}, {"a.txt": "ours\n"}, {"b.txt": "theirs\n"})
    cloned.git("push", "-q")
    out = cloned.ok("git-rebase:topic")
    assert cloned.subjects() == ["ours", "theirs", "base", "start"] and "Replayed (1)" in out
    refused = cloned.fails("git-push")
    assert "BEHIND origin/main by 1 commit: REBASED" in last_line(refused)
    assert next_op(out) == next_op(refused) == next_op(cloned.ok("git-status")) == ["Next: git-push:force-with-lease"]
    assert "Already on top of topic" in cloned.ok("git-rebase:topic", "git-push:force-with-lease")
    assert cloned.sha("origin/main") == cloned.sha()


def test_a_conflict_holds_the_push_and_once_resolved_still_counts_as_rebased(cloned):
    cloned.fork({"c.txt": "base\n"}, {"c.txt": "ours\n"}, {"c.txt": "theirs\n"})
    cloned.git("push", "-q")
    out = cloned.fails("git-rebase:topic", "git-push")
    assert "CONFLICT rebasing" in out and "Block 1, lines 1-5" in out and "SKIPPED: git-rebase did not" in out
    cloned.file("c.txt", "both\n")
    assert next_op(cloned.ok("git-status")) == ["Next: git-continue"]
    assert next_op(cloned.fails("git-continue", "git-push")) == ["Next: git-push:force-with-lease"]


def test_a_commit_that_a_colleague_amended_is_not_to_be_forced_over(cloned):
    cloned.commit("ours", {"a.txt": "ours\n"})
    cloned.sh("""
        git push -q; git clone -q ../origin.git ../other; cd ../other
        echo mended > a.txt; git commit -qa --amend --no-edit; git push -qf
    """)
    assert next_op(cloned.fails("git-push")) == ["Next: git-push:rebase"]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("git config rebase.autoStash true; echo mine > a.txt", "uncommitted (1): a.txt"),
        ("echo mine > new.txt", "NOT REBASED"),
        ("echo mine > new.txt; echo new.txt > .git/info/exclude", "ignored files would be overwritten"),
        ("git checkout -qb side HEAD~1; git merge -q --no-ff --no-edit main", "git-merge:topic"),
    ],
)
def test_a_rebase_that_would_lose_work_changes_nothing(repo, script, said):
    repo.fork({"c.txt": "base\n"}, {"a.txt": "ours\n"}, {"new.txt": "theirs\n"})
    repo.sh(script)
    before = repo.sha(), repo.sh("cat *.txt")
    assert said in repo.fails("git-rebase:topic")
    assert (repo.sha(), repo.sh("cat *.txt")) == before


def test_a_rebase_is_skipped_after_a_failure_and_tells_of_a_dropped_commit(repo):
    repo.fork({"c.txt": "base\n"}, {"a.txt": "same\n"}, {"a.txt": "same\n"})
    assert "no rebase was started" in repo.fails("edit:::absent:::x:::a.txt", "git-rebase:topic")
    assert "1 commit dropped" in repo.ok("git-rebase:topic")


def test_the_raw_command_stays_allowed_and_a_projects_own_op_wins(repo):
    assert "is replaced by" not in repo.ok("guard:git rebase main")
    repo.configure(git_rebase={"cmd": "echo mine"})
    assert "mine" in repo.ok("git-rebase")
