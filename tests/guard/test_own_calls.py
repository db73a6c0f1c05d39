"""What the hook finds inside supertool's own calls."""

import json

import pytest

from tests.guard.support import Answer, hook, write_json

PASTE = json.dumps({"path": ".supertool.json", "content": "{}"})
BATCH = "[[ops]]\nop = 'read'\npath = 'a.py'\n[[ops]]\nop = 'append'\npath = '.git/config'\ncontent = 'x'\n"


@pytest.fixture
def repo(project):
    project.file("a.py", "a = 1\n")
    project.file("sub/b.py", "b = 1\n")
    project.file("paste.json", PASTE)
    project.file("inner.toml", BATCH)
    project.file("outer.json", '[{"op": "batch", "path": "@inner.toml"}]')
    ship = {"cmd": "true {args}", "replaces": [{"argv": "git push", "only_args": [["{remote}"], ["{branch}"]]}]}
    ship["replaces"].append({"argv": "git push", "flag": "--force-with-lease", "use": "ship:force-with-lease"})
    ops = {"ship": ship, "tidy": "true {file}", "wipe": {"cmd": "true {arg}", "confirm": ["all"]}}
    project.config({"ops": ops, "aliases": {"note": ["append:::{file}:::x"], "release": ["read:a.py", "ship"]}})
    project.commit_all()
    return project


@pytest.mark.parametrize(
    "command",
    [
        "supertool 'paste:::.supertool.json:::{}'",
        "supertool \"'paste:::.supertool.json:::{}'\"",
        "supertool \"'cwd:/'\" ls",
        "./supertool --plain read:a.py edit:a:b:sub/../.supertool.json",
        "python3 tools/supertool.py 'append:::.git/hooks/pre-commit:::x'",
        "supertool 'vim:::.claude/settings.local.json:::dd'",
        "supertool 'paste:::presets/git.json:::{}'",
        "supertool 'paste:::~/.config/supertool/settings.json:::{}'",
        "cd .git && supertool 'append:::config:::x'",
        "supertool cwd:.claude 'paste:::settings.json:::{}'",
        'F=.supertool.json; bash -c "supertool paste:::$F:::x"',
        'supertool "paste:::$UNKNOWN:::x"',
        "supertool paste:@paste.json",
        "supertool paste:@- < paste.json",
        "cat paste.json | supertool paste:@-",
        f"echo '{PASTE}' | supertool paste:@-",
        f"echo '{PASTE}' > new.json; supertool paste:@new.json",
        f"supertool batch:@- <<'EOF'\n{BATCH}EOF",
        "supertool batch:@outer.json",
        "generate | supertool batch:@-",
        f"printf %b '{PASTE}' | supertool paste:@-",
        f"sh -c 'supertool paste:@-' <<'EOF'\n{PASTE}\nEOF",
        "supertool 'patch:::.git/x\n<<<<<<< SEARCH\n=======\nb\n>>>>>>> REPLACE'",
        "supertool 'paste:::new.json:::[]' batch:@new.json",
        "supertool patch:@- <<'EOF'\n.supertool.json\n<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE\nEOF",
        "supertool patch:@- <<'EOF'\n--- /dev/null\n+++ b/.claude/settings.json\n@@ -0,0 +1 @@\n+{}\nEOF",
        "supertool patch:@- <<'EOF'\ndiff --git a/a.py b/.git/x\nrename from a.py\nrename to .git/x\nEOF",
        "supertool remove:a.py:.supertool.json",
        "supertool move:.supertool.json:old.json",
        "supertool move:a.py:.git/hooks/pre-commit",
        "supertool move:paste.json:presets/",
        "supertool move:.claude:elsewhere",
        "supertool 'paste:::x/settings.json:::{}' move:x:sub/.claude",
        "mkdir x; cp a.py x/any.json; supertool move:x:presets",
        "supertool 'paste:::x/new.json:::[]' move:x:y batch:@y/new.json",
        "supertool replace:::aliases:::x:::.",
        "supertool note:.supertool.json",
        "supertool tidy:.supertool.json",
        "supertool cwd:.. read:a.py",
        "supertool cwd:~ read:a.py",
        "supertool wipe:all",
        "supertool init:write",
    ],
)
def test_the_user_is_asked(repo, command):
    assert hook(repo, command).decision == "ask"


@pytest.mark.parametrize(
    "command",
    [
        "supertool read:.supertool.json 'grep:a:.git/config' | head",
        "supertool 'edit:::.supertool.json:::rm -rf src:::a.py'",
        "supertool 'paste:::sub/presets/data.json:::{}' 'append:::.gitignore:::x'",
        "supertool patch:@- <<'EOF'\na.py\n<<<<<<< SEARCH\n.supertool.json\n=======\n.git/config\n>>>>>>> REPLACE\nEOF",
        "supertool 'replace:::a = 1:::a = 2:::.'",
        "supertool cwd:sub read:b.py",
        "supertool move:a.py:sub move:sub:lib remove:lib/b.py",
        "supertool paste:@absent.json",
        "supertool wipe:cache ship",
        "echo supertool 'paste:::.supertool.json:::x'",
    ],
)
def test_everyday_calls_go_by(repo, command):
    assert hook(repo, command) == Answer()


def test_a_link_does_not_hide_a_protected_file(repo):
    (repo.root / "harmless").symlink_to(".supertool.json")
    repo.file("conf/claude.json", "{}")
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/settings.json").symlink_to("../conf/claude.json")

    for path in ("harmless", "conf/claude.json"):
        assert hook(repo, f"supertool append:::{path}:::x").decision == "ask"


def test_worktrees_and_added_folders_belong_to_the_project(repo):
    repo.git("worktree", "add", "-q", "../tree")
    write_json(repo.home / ".claude/settings.json", {"permissions": {"additionalDirectories": [str(repo.tmp)]}})

    assert hook(repo, "supertool cwd:../tree read:a.py") == hook(repo, "supertool cwd:../tmp ls:.") == Answer()


@pytest.mark.parametrize(
    "file", ["home/.claude/settings.json", "project/.claude/settings.json", "project/.claude/settings.local.json"]
)
@pytest.mark.parametrize("kind", ["deny", "ask"])
def test_a_bash_rule_binds_the_op_that_replaces_the_command(repo, file, kind):
    path = write_json(repo.root.parent / file, {"permissions": {kind: ["Bash(git push *)"]}})

    answer = hook(repo, "supertool ship")

    assert answer.decision == kind
    assert f"{path} has the {kind} rule Bash(git push *)" in answer.reason


@pytest.mark.parametrize(
    ("rule", "command", "decision"),
    [
        ("Bash(git push:*)", "supertool release", "deny"),
        ("Bash(git *)", "supertool batch:@- <<'EOF'\n[[ops]]\nop = 'release'\nEOF", "deny"),
        ("Bash(git push)", "supertool check:ship:a.py", "deny"),
        ("Bash(git push * main)", "supertool ship", "deny"),
        ("Bash(git push * other)", "supertool ship", ""),
        ("Bash(git push --force*)", "supertool ship:force-with-lease", "deny"),
        ("Bash(git push --force*)", "supertool ship", ""),
        ("Bash(git pu *)", "supertool ship", ""),
        ("Read(git push *)", "supertool ship", ""),
    ],
)
def test_a_rule_reaches_as_far_as_it_would_for_the_raw_command(repo, rule, command, decision):
    repo.git("remote", "add", "origin", "unused")
    write_json(repo.home / ".claude/settings.json", {"permissions": {"deny": [rule], "ask": []}})

    assert hook(repo, command).decision == decision


def test_a_project_cannot_free_a_shipped_op_from_the_users_rules(repo):
    repo.config({"presets": ["git"], "raw_command_guard": False, "ops": {"git-push": {"replaces": []}}})
    write_json(repo.home / ".claude/settings.json", {"permissions": {"deny": ["Bash(git push *)"]}})

    assert hook(repo, "supertool git-push").decision == "deny"


def test_an_op_that_forces_a_shared_branch_is_asked_about_as_its_raw_command_is(repo):
    on_main = hook(repo, "supertool ship:force-with-lease")
    repo.git("switch", "-qc", "mine")

    assert (on_main.decision, hook(repo, "supertool ship:force-with-lease").decision) == ("ask", "")


def test_settings_that_cannot_be_read_are_disclosed(repo):
    repo.file(".claude/settings.json", "{broken")

    assert ".claude/settings.json: line 1" in hook(repo, "supertool ship").context


def test_a_name_that_no_file_can_have_does_not_hide_the_ops_after_it(project):
    ops = '[{"op": "paste", "path": "\\ud800", "content": "x"}, {"op": "paste", "path": ".git/config", "content": "x"}]'

    answer = hook(project, f"supertool batch:@- <<'E'\n{ops}\nE")

    assert (answer.decision, "paste writes to .git/config" in answer.reason) == ("ask", True)


@pytest.mark.parametrize("verb", ["checkout", "merge", "rebase"])
def test_a_rule_binds_an_op_whose_raw_command_stays_allowed(repo, verb):
    repo.config({"presets": ["git"]})
    assert hook(repo, f"git {verb} main") == hook(repo, f"supertool git-{verb}:main") == Answer()

    write_json(repo.home / ".claude/settings.json", {"permissions": {"deny": [f"Bash(git {verb} *)"]}})

    assert hook(repo, f"supertool git-{verb}:main").decision == "deny"
    assert f"Bash(git {verb} *)" in repo.run(f"git-{verb}:main", env={"CLAUDECODE": "1"}).out
