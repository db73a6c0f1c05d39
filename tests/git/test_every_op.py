"""The rules that hold for all the ops."""

import subprocess

import pytest

from tests.git.scratch import ODD_NAMES

READ_OPS = (
    "git-status", "git-diff:full", "git-diff:staged:full", "git-diff:branch:topic:full", "git-log", "git-log:c.txt",
    "git-show", "git-diverge:topic:main", "git-investigate:a.txt", "git-trail:one:a.txt", "git-blame:a.txt:1",
    "git-conflicts",
)  # fmt: skip
HOSTILE_SETTINGS = """
[color]
    ui = always
    diff = always
    status = always
[core]
    quotePath = true
    pager = false
[status]
    showUntrackedFiles = no
    short = true
    renames = false
    aheadBehind = false
    relativePaths = false
[diff]
    noprefix = true
    mnemonicPrefix = true
    external = false
    renames = false
    context = 0
    suppressBlankEmpty = true
[diff "upper"]
    textconv = tr a-z A-Z <
[log]
    date = relative
    decorate = full
    showSignature = true
    follow = true
[format]
    pretty = oneline
[i18n]
    logOutputEncoding = UTF-16
[blame]
    showEmail = true
    blankBoundary = true
[branch]
    sort = -refname
"""
GERMAN = {"LANGUAGE": "de", "LC_ALL": "C.UTF-8"}


@pytest.fixture
def busy(cloned):
    """Ahead of its upstream, in a stopped merge, with a staged rename, an edit and an untracked file."""
    cloned.commit("caf\u00e9", {"a.txt": "one\n\nmore\n", ".gitattributes": "*.txt diff=upper\n"})
    cloned.conflict()
    cloned.sh("git mv b.txt 'b\u00e9.txt'; echo last >> a.txt; touch new.txt")
    return cloned


def test_read_ops_change_nothing_and_take_no_lock(busy):
    busy.sh("touch -t 202001010000 .gitattributes")  # Git would like to refresh the index for this.
    before = busy.fingerprint()
    busy.ok(*READ_OPS, "git-worktrees")
    assert busy.fingerprint() == before


def test_user_settings_and_a_translated_git_change_no_answer(busy):
    usual = busy.ok(*READ_OPS)
    (busy.home / ".gitconfig").write_text(HOSTILE_SETTINGS)
    assert busy.ok(*READ_OPS, env={**GERMAN, "GIT_DIFF_OPTS": "-u0", "GIT_LITERAL_PATHSPECS": "1"}) == usual


def test_a_translated_git_changes_no_verdict(cloned):
    cloned.colleague_pushes()
    cloned.commit("ours", {"a.txt": "ours\n"})
    cloned.sh("git branch old; git config branch.old.remote origin; git config branch.old.merge refs/heads/old")
    assert "old (gone)" in cloned.ok("git-status", env=GERMAN)
    assert "NOT PUSHED - BEHIND" in cloned.fails("git-push", env=GERMAN)
    assert ", verified" in cloned.ok("git-push:rebase", env=GERMAN)


@pytest.mark.heavy
def test_the_locale_of_these_tests_really_translates_git(repo):
    said = subprocess.run(["git", "status"], cwd=repo.root, env=repo.env | GERMAN, capture_output=True, text=True)
    assert said.stdout.startswith("Auf Branch main")


def test_variables_that_git_exports_to_hooks_do_not_redirect_an_op(cloned):
    assert "Tree: clean" in cloned.ok("git-status", env={"GIT_DIR": str(cloned.root.parent / "origin.git")})


def test_outside_a_repository_every_op_fails(repo):
    ops = (
        *READ_OPS,
        "git-worktrees",
        "git-checkout:main",
        "git-merge:main",
        "git-commit:::m",
        "git-push",
        "git-continue",
    )
    (repo.tmp / "a.txt").write_text("one\n")
    assert repo.fails(*ops, cwd=repo.tmp).count("ERROR: repository: UNKNOWN") == len(ops)


def test_without_git_the_cause_is_named(repo):
    repo.only_programs()
    assert "ERROR: git is not installed" in repo.fails("git-status")


@pytest.mark.parametrize(
    ("op", "subcommand"),
    [
        ("git-diff", "diff-index"),
        ("git-diff:staged", "status"),
        ("git-log", "log"),
        ("git-show", "diff-tree"),
        ("git-diverge:main:main", "rev-list"),
        ("git-investigate:a.txt", "diff-index"),
        ("git-investigate:a.txt", "blame"),
        ("git-trail:one:a.txt", "log"),
        ("git-trail:one:a.txt", "diff-tree"),
        ("git-blame:a.txt:1", "blame"),
        ("git-conflicts", "ls-files"),
        ("git-worktrees", "worktree"),
        ("git-commit:::m", "status"),
    ],
)
def test_a_failed_git_call_is_unknown(repo, op, subcommand):
    repo.break_git(subcommand)
    assert f"UNKNOWN (git {subcommand}: exit 128: broken)" in repo.fails(op)


def test_a_ref_is_never_an_option(repo):
    ops = [
        "git-log:{}",
        "git-show:{}",
        "git-diverge:{}",
        "git-diverge:main:{}",
        "git-diff:branch:{}",
        "git-checkout:{}",
    ]
    out = repo.fails(*(op.format("--output=made") for op in ops))
    assert out.count("does not start with -") == len(ops)
    assert "does not start with -" in repo.fails("git-merge:--output=made")
    assert repo.porcelain() == []


def test_a_path_outside_the_boundary_is_refused(repo):
    ops = [
        "git-diff:{}",
        "git-log:{}",
        "git-show:HEAD:{}",
        "git-investigate:{}",
        "git-trail:x:{}",
        "git-blame:{}:1",
        "git-commit:::m:::{}",
    ]
    assert repo.fails(*(op.format("../home") for op in ops)).count("path escapes cwd") == len(ops)


def test_odd_names_survive_a_commit_a_diff_and_a_blame(repo):
    repo.file("star", "not meant by st*r\n")
    for name in ODD_NAMES:
        repo.file(name, "x\n")
    repo.ok("git-commit:@-", stdin={"message": "odd", "paths": ODD_NAMES})
    assert repo.porcelain() == ["?? star"]
    assert repo.ok("git-show:HEAD:stat").count("\n  A ") == len(ODD_NAMES)
    batch = [
        {"op": op, "path": name, **more}
        for name in ODD_NAMES
        for op, more in (("git-blame", {"line": 1}), ("git-investigate", {}))
    ]
    assert repo.ok("batch:@-", stdin=batch).count("Test: odd") == len(batch)


def test_a_config_that_repeats_an_old_script_still_runs_our_op(repo):
    repo.commit("again", {"a.txt": "again\n"})
    repo.configure(git_investigate={"cmd": "python3 {path}git/investigate.py {arg}", "commits": 1})
    assert "Commits (1 of 1+):" in repo.ok("git-investigate:a.txt")


def test_a_projects_own_git_log_wins(repo):
    repo.configure(git_log={"cmd": "echo mine"})
    assert "mine" in repo.ok("git-log")


BLOCKED = {
    "git status": "git-status",
    "git -C sub status": "cwd:sub git-status",
    "git commit": "git-commit:::MESSAGE",
    "git commit -m 'fix: it' a.txt": "'git-commit:::fix: it:::a.txt'",
    "git commit -am it": "git-commit:::it:::--tracked",
    "git commit -n -m it": "git-commit:::it:::--no-verify",
    "git commit --no-edit": "git-commit:::--no-edit",
    "git push": "git-push",
    "git push origin main": "git-push",
    "git push -u origin HEAD": "git-push:set-upstream",
    "git push --force-with-lease": "git-push:force-with-lease",
    "git push --no-verify": "git-push:no-verify",
    "git worktree list": "git-worktrees",
}
LEFT_ALONE = [
    *(f"git status {flag}" for flag in ("--porcelain", "-s", "-sb", "--short", "-z", "--help", "--ignored")),
    *(
        f"git commit {flag}"
        for flag in ("--amend", "--amend --no-edit", "--fixup HEAD", "--squash HEAD", "--dry-run", "-S -m x")
    ),
    "git commit --allow-empty -m x",
    *(
        f"git push {flag}"
        for flag in ("--tags", "--follow-tags", "-d origin x", "--prune", "--mirror", "--all", "-f", "-n")
    ),
    *(
        "git push origin v1",
        "git push origin main:other",
        "git push elsewhere",
        "git push --force-with-lease=main:abc",
        "git -c a=b status",
    ),
    *("git worktree list --porcelain", "git worktree add x", "git diff", "git log", "git checkout main", "git merge x"),
]


def test_the_guard_names_an_op_for_each_replaced_command(cloned):
    out = cloned.fails(*(f"guard:{command}" for command in BLOCKED))
    assert [line.partition("supertool ")[2] for line in out.splitlines() if "Use: " in line] == list(BLOCKED.values())


def test_the_guard_leaves_alone_what_no_op_can_do(cloned):
    out = cloned.run(*(f"guard:{command}" for command in LEFT_ALONE)).out
    assert out.count("--- guard:") == len(LEFT_ALONE) and "is replaced by" not in out


def test_a_file_of_a_repository_inside_this_one_is_not_called_untracked(repo):
    repo.sh("git init -q sub; cd sub; echo a > f; git add f; git commit -qm inner; cd ..; git add sub; echo b > sub/f")
    ops = [*(f"git-{op}:sub/f" for op in ("diff", "log", "investigate", "trail:a", "show:HEAD")), "git-blame:sub/f:1"]
    ops.append("git-commit:::m:::sub/f")
    assert repo.fails(*ops).count("start the call with cwd:sub, where it is f") == len(ops)


@pytest.mark.parametrize(
    ("op", "subcommand", "setting"),
    [("git-log", "log", "SUPERTOOL_GIT_TIMEOUT"), ("git-checkout:main", "checkout", "SUPERTOOL_GIT_CHECKOUT_TIMEOUT")],
)
def test_a_time_out_names_the_setting_that_raises_it(repo, op, subcommand, setting):
    repo.break_git(subcommand, "exec sleep 60")
    assert f"timed out after 1s; {setting} raises the limit" in repo.fails(op, env={setting: "1"})
