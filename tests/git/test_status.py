import shlex
import subprocess
import sys

import pytest

from tests.git.scratch import ODD_NAMES, body, last_line
from tests.support import SHIM


def follow_next_step(repo):
    """Run the op that git-status ends with, split as a shell would split it."""
    line = last_line(repo.ok("git-status"))
    assert line.startswith("Next: ")
    words = shlex.split(line.removeprefix("Next: "))
    return words[0], repo.ok(*words)


def test_every_kind_of_change_is_listed_under_its_own_title(repo):
    repo.sh(
        "echo x >> a.txt; git mv b.txt moved.txt; echo x > new.txt; git stash -q -m parked; git stash apply --index"
    )
    assert body(repo.ok("git-status")) == [
        "Branch: main, no upstream",
        "Staged (1):",
        "  R b.txt \u2192 moved.txt",
        "Unstaged (1):",
        "  M a.txt",
        "Untracked (1):",
        "  new.txt",
        "Stashes (1):",
        "  stash@{0} On main: parked",
        "Latest commits:",
        f"  {repo.sha()[:7]} start",
        "Next: git-diff",
    ]


def test_before_the_first_commit(empty):
    empty.sh("echo x > a.txt; git add a.txt")
    assert body(empty.ok("git-status")) == [
        "Branch: main, no commits yet",
        "Staged (1):",
        "  A a.txt",
        "Next: git-diff:staged",
    ]


@pytest.mark.parametrize(
    ("script", "head", "step"),
    [
        ("git commit -q --allow-empty -m more", "origin/main, 1 ahead", "git-push"),
        ("git commit -q --allow-empty -m more; touch junk", "1 ahead", "git-push"),
        ("git commit -q --allow-empty -m more; git push -q; git reset -q HEAD~1", "1 behind", "git-merge:origin/main"),
        (
            "echo x > x; git add x; git commit -qm x; git push -q; git reset -q --hard HEAD~1;"
            "echo y > y; git add y; git commit -qm y",
            "1 ahead, 1 behind: diverged",
            "git-push:rebase",
        ),
        (
            "echo x > x; git add x; git commit -qm x; git push -q; git commit -q --amend -m reworded",
            "1 ahead, 1 behind: REBASED",
            "git-push:force-with-lease",
        ),
        ('git checkout -qb "it\'s"', "no upstream", "git-push"),
        ("git checkout -qb t origin/main; git commit -q --allow-empty -m t", "1 ahead", "git-push:set-upstream"),
        ("git checkout -qb t; git push -qu origin t; git push -q origin :t", "upstream gone", "git-checkout:main"),
        ('git branch -m "it\'s"; git checkout -q --detach', "HEAD detached at", "git-checkout:it's"),
    ],
)
def test_the_next_step_runs_as_printed_and_leaves_the_branch_level(cloned, script, head, step):
    cloned.sh(script)
    assert head in body(cloned.ok("git-status"))[0]
    assert follow_next_step(cloned)[0] == step
    assert body(cloned.ok("git-status"))[0].endswith(", level")


def test_a_detached_commit_on_no_branch_is_not_told_to_leave(repo):
    repo.sh("git checkout -q --detach; git commit -q --allow-empty -m loose")
    assert follow_next_step(repo)[0] == "git-log"


@pytest.mark.parametrize(
    "command", ["merge topic", "rebase topic", "rebase --apply topic", "cherry-pick topic", "revert HEAD~1"]
)
def test_a_stopped_operation_is_named_and_the_steps_finish_it(repo, command):
    repo.conflict(command=command)
    name = command.split()[0]
    assert f"git {name} --continue, or git {name} --abort" in repo.ok("git-status")
    assert follow_next_step(repo)[0] == "git-conflicts"
    repo.file("c.txt", "mended\n")
    repo.ok("git-resolve:::ours:::c.txt")
    follow_next_step(repo)
    after = repo.ok("git-status")
    assert "in progress" not in after and "Tree: clean" in after
    assert repo.git("show", "HEAD:c.txt") == "mended\n"


def test_a_bisect_is_named(repo):
    repo.git("bisect", "start")
    assert "bisect in progress: git bisect good|bad, or git bisect reset" in repo.ok("git-status")


def test_caps_are_disclosed_and_full_lifts_them(repo):
    repo.commit("many", {f"f{n}": "" for n in range(25)})
    repo.sh("""
        for n in $(seq 6); do echo $n > a.txt; git stash -q; done
        for n in $(seq 12); do git branch b$n; touch u$n; done
        for f in f*; do echo x > $f; done
    """)
    capped, full = repo.ok("git-status"), repo.ok("git-status:full")
    for cut in (
        "Unstaged (20 of 25):",
        "+5 more: git-status:full",
        "(10 of 12 named)",
        "Stashes (5 of 6)",
        "branches (10 of 12)",
    ):
        assert cut in capped
    assert " of " not in full and full.count("\n  M f") == 25
    assert body(repo.ok("git-status:porcelain")) == body(full)
    brief = repo.ok("git-status:brief")
    assert "branches (" not in brief and "Latest" not in brief and "Stashes" in brief
    assert body(repo.ok("git-status:short"))[1:] == body(capped)


def test_untracked_files_alone_do_not_lead_to_an_empty_diff(repo):
    repo.sh("touch junk")

    assert "Next: nothing to do, unless the untracked files are to be added" in repo.ok("git-status")


def test_a_full_untracked_folder_is_counted_and_hides_no_other_file(repo):
    repo.sh("mkdir -p build/out; touch zz.py; cd build/out; touch $(seq 30)")
    assert "Untracked (1 of 31 named):\n  build/out/ (30 files)\n  zz.py\n" in repo.ok("git-status")


def test_staged_content_that_is_nowhere_on_disk_is_flagged(repo):
    repo.sh("echo x > a.txt; git add a.txt; echo y > a.txt")
    assert "staged content matches no file on disk (1): a.txt" in repo.ok("git-status")


def test_odd_names_take_one_line_each(repo):
    for name in ODD_NAMES:
        repo.file(name)
    out = repo.ok("git-status:full")
    assert f"Untracked ({len(ODD_NAMES)}):" in out and "\x1b" not in out
    assert "  line\\nbreak\n" in out and "  caf\u00e9.txt\n" in out


def test_paths_are_relative_to_the_working_directory(repo):
    repo.sh("mkdir sub; touch sub/in.txt out.txt")
    assert "  ../out.txt\n  in.txt\n" in repo.ok("git-status", cwd="sub")


def test_a_submodule_says_what_changed_in_it(cloned):
    cloned.sh("""
        git -c protocol.file.allow=always submodule -q add "$PWD/../origin.git" lib; git commit -qm lib
        git config diff.ignoreSubmodules all; echo x >> lib/a.txt
    """)
    assert "M lib (submodule: modified files)" in cloned.ok("git-status")
    assert "only files inside submodules changed" in cloned.fails("git-commit:::m:::--all")
    assert "M a.txt" in cloned.ok("git-status", cwd="lib")
    assert f"{cloned.root}/lib\n" in cloned.ok("git-worktrees", cwd="lib")


def test_a_shallow_clone_says_so_wherever_history_is_shown(cloned):
    cloned.colleague_pushes()
    cloned.sh('git clone -q --depth 1 "file://$PWD/../origin.git" ../shallow')
    ops = ("git-status", "git-log", "git-show", "git-blame:a.txt:1", "git-investigate:a.txt", "git-trail:one:a.txt")
    assert cloned.ok(*ops, cwd="../shallow").count("shallow clone") == len(ops)


def test_a_copied_worktree_is_flagged_by_the_ops_that_would_be_misled(cloned):
    cloned.sh("git worktree add -qb side ../side; cp -R ../side ../copy; echo x > ../copy/a.txt")
    ops = ("git-status", "git-worktrees", "git-commit:::m:::a.txt", "git-push")
    assert cloned.ok(*ops, cwd="../copy").count("COPIED WORKTREE") == len(ops)
    assert "COPIED" not in cloned.ok("git-status", cwd="../side")


@pytest.mark.parametrize("how", ["exit 128", "exec sleep 30"])
def test_a_status_that_failed_or_hung_is_never_clean(repo, how):
    repo.break_git("status", how)
    out = repo.fails("git-status", env={"SUPERTOOL_GIT_TIMEOUT": "2"})
    assert "Tree: UNKNOWN" in out and "clean" not in out and " start" in out
    assert last_line(out).startswith("git-status INCOMPLETE: git status: ")


def test_each_other_failed_call_is_unknown_in_its_own_place(repo):
    repo.break_git("log")
    out = repo.fails("git-status")
    assert "Stashes: UNKNOWN" in out and "Latest commits: UNKNOWN" in out and "Tree: clean" in out


def test_a_warning_from_git_keeps_the_tree_from_being_called_clean(repo):
    repo.break_git("status", "echo 'warning: could not open directory' >&2")
    assert "Tree: UNKNOWN in part (warning: could not open directory)" in repo.ok("git-status")


def test_nothing_is_claimed_about_a_pull_request(cloned):
    assert "PR:" not in cloned.ok("git-status")
    cloned.git("remote", "set-url", "origin", "https://127.0.0.1/acme/demo.git")
    assert "PR: UNKNOWN (no remote is on a known forge)" in cloned.ok("git-status")


def test_it_loads_no_heavy_module(repo):
    command = [sys.executable, "-S", "-X", "importtime", str(SHIM), "git-status"]
    done = subprocess.run(command, cwd=repo.root, env=repo.env, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "presets.git.wording" in loaded
    assert not loaded & {"re", "json", "typing", "subprocess", "enum", "functools"}
    assert "collections" not in loaded or sys.version_info[:3] == (3, 13, 0)  # There the pool has to load it first.
