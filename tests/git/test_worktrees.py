import contextlib
import os
import subprocess
import time

import pytest

from tests.git.scratch import last_line
from tests.support import program


def backdate(repo, seconds=3 * 3600):
    then = time.time() - seconds
    for folder, _, names in os.walk(repo.root.parent):
        for name in (".", *names):
            os.utime(os.path.join(folder, name), (then, then), follow_symlinks=False)


@contextlib.contextmanager
def process_in(folder):
    with subprocess.Popen(["cat"], cwd=folder, stdin=subprocess.PIPE) as child:
        yield child.pid


@pytest.fixture
def side(cloned):
    """A second work tree, ../side, that nobody has touched for three hours."""
    cloned.commit("folder", {"d/x": "", "d/y": ""})
    cloned.sh("git push -q; git worktree add -qb topic ../side origin/main")
    backdate(cloned)
    return cloned


def test_a_quiet_tree_with_nobody_inside_is_idle_and_stays_so(side):
    for _ in range(2):
        out = side.ok("git-worktrees:../side")
        assert "idle: quiet for 3h; no process inside" in out
        assert last_line(out) == "[result] 0 occupied, 1 idle, 0 cannot tell"


@pytest.mark.parametrize("scan", ["auto", pytest.param("lsof", marks=pytest.mark.heavy)])
def test_a_process_whose_cwd_is_inside_occupies_it(side, scan):
    env = {"SUPERTOOL_WORKTREE_SCAN": scan}
    if scan == "lsof":
        program("lsof")
    with process_in(side.root.parent / "side/d") as pid:
        assert f"occupied: cwd of pid {pid} (cat)" in side.fails("git-worktrees:topic", env=env)
    side.ok("git-worktrees:topic", env=env)


def test_a_process_counts_for_the_innermost_tree_only(side):
    side.sh("echo inner > .git/info/exclude; git worktree add -q inner")
    backdate(side)
    with process_in(side.root / "inner"):
        assert last_line(side.ok("git-worktrees")) == "[result] 1 occupied, 2 idle, 0 cannot tell"


@pytest.mark.parametrize(
    ("script", "sign"),
    [
        ("touch -t 202001010000 .git/worktrees/side/index.lock", "index.lock present"),
        ("touch -t 202001010000 .git/worktrees/side/HEAD.lock", "HEAD.lock present"),
        ("git rev-parse HEAD > .git/worktrees/side/MERGE_HEAD", "in progress"),
        ("git worktree lock --reason mine ../side", "worktree locked mine"),
        ("echo x > ../side/d/x", "d/x written"),
        ("rm ../side/d/x", "d written"),
    ],
)
def test_each_sign_of_work_occupies_it(side, script, sign):
    side.sh(script)
    out = side.fails("git-worktrees:side:nopr")
    assert "occupied: " in out and sign in out


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda repo: repo.env.update(SUPERTOOL_WORKTREE_SCAN="none"), "processes UNKNOWN"),
        (
            lambda repo: (repo.env.update(SUPERTOOL_WORKTREE_SCAN="lsof"), repo.only_programs("git")),
            "lsof is not installed",
        ),
        (
            lambda repo: (repo.env.update(SUPERTOOL_WORKTREE_SCAN="lsof"), repo.script(repo.bin / "lsof", "")),
            "did not even see",
        ),
        (lambda repo: repo.break_git("ls-files"), "last write UNKNOWN"),
        (lambda repo: repo.sh("rm -r ../side"), "its folder is missing"),
        (lambda repo: backdate(repo, 1800), "quiet for 30m of the 60m needed"),
    ],
)
def test_it_is_never_idle_without_finished_probes_and_a_long_quiet(side, spoil, why):
    spoil(side)
    out = side.fails("git-worktrees:topic", code=2)
    assert "cannot tell: " in out and why in out


def test_no_match_and_several_matches_exit_2(side):
    side.sh("git worktree add -qb other ../deep/side")
    assert "matches 2 worktrees" in side.fails("git-worktrees:side", code=2)
    assert "no worktree matches" in side.fails("git-worktrees:nope", code=2)


def test_offline_it_never_says_not_merged_or_no_pr(side):
    assert "merged (in origin/main); no remote ref" in side.ok("git-worktrees:topic")
    side.sh(
        "git commit -q --allow-empty -m a; git push -q origin topic; git commit -q --allow-empty -m b", cwd="../side"
    )
    side.sh("git worktree add -q --detach ../loose")
    out = side.ok("git-worktrees")
    assert "merge unknown (no ancestor of origin/main); PR unknown, 1 unpushed" in out and "PR n/a" in out
    assert "PRs: UNKNOWN (not asked)" in side.ok("git-worktrees", env={"SUPERTOOL_WORKTREE_PR": "off"})
    assert "not merged" not in out and "no open PR" not in out and "remove" not in out
