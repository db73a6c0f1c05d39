import os
import random

import pytest


def listed(project, op="glob:**:all", **settings):
    result = project.run(op, **settings)
    assert result.code == 0, result.out
    return {line for line in result.out.splitlines() if not line.startswith(("---", "(", "note:", "[mid-path"))}


def touch(project, *names):
    for name in names:
        project.file(name, "word\n")


def test_noise_and_credentials_are_left_out_and_disclosed(project):
    touch(project, "app.py", ".env", ".env.example", "tls/server.pem", "secrets/token.txt", "node_modules/x/i.js")
    touch(project, "a/__pycache__/x.pyc", "b/__pycache__/y.pyc", ".git/HEAD")

    out = project.run("grep:word").out

    assert listed(project) == {"app.py", ".env.example"}
    assert "2 files hidden by exclude-paths" in out
    assert out.splitlines()[-1] == "note: left out __pycache__/ x2 node_modules/ secrets/ and 2 files (add :no-exclude)"
    assert "(9 results" in project.run("grep:word:.:no-exclude").out


def test_a_named_path_is_never_excluded(project):
    touch(project, "secrets/token.txt", ".env", "secrets/.env")

    assert listed(project, "glob:secrets/*") == {"secrets/token.txt"}
    assert "1:word" in project.run("grep:word:.env").out


def test_a_project_adds_and_takes_back_entries_for_one_op(project):
    touch(project, "gen/a", "src/gen/b", "src/old/c", "lib/src/old/d", "x.min.js", "keep.min.js", "dist/e")
    project.config({"ops": {"glob": {"exclude-paths": ["!keep.*", "gen/", "src/old", "*.min.js", "!dist", ".sup*"]}}})

    assert listed(project) == {"lib/src/old/d", "keep.min.js", "dist/e"}
    assert listed(project, cwd="src") == set()
    assert "gen/a" in project.run("grep:word").out


def test_git_decides_in_a_repository(project):
    touch(project, "tracked.log")
    project.commit_all()
    project.file(".gitignore", "*.log\nout/\n")
    project.file(".git/info/exclude", "private.txt\n")
    (project.home / "ignores").write_text("*.swp\n")
    project.git("config", "--global", "core.excludesFile", str(project.home / "ignores"))
    touch(project, "new.log", "out/deep/a.txt", "private.txt", "a.swp", "new.txt")

    assert listed(project) == {".gitignore", "tracked.log", "new.txt"}
    assert "out/ and 3 files (add :no-exclude)" in project.run("glob:**").out
    assert listed(project, "glob:out/deep/*") == {"out/deep/a.txt"}
    assert "new.log" in listed(project, env={"SUPERTOOL_NO_GITIGNORE": "1"})
    project.config({"gitignore": False})
    assert "new.log" in listed(project)


def test_a_nested_repository_and_a_submodule_keep_their_own_rules(project):
    for inner in ("nested", "module"):
        touch(project, f"{inner}/a.log", f"{inner}/b.tmp")
        project.file(f"{inner}/.gitignore", "*.tmp\n")
        project.git("init", "-q", cwd=inner)
    project.git("add", "-A", cwd="module")
    project.git("commit", "-qm", "start", cwd="module")
    project.file(".gitignore", "*.log\n")
    project.git("init", "-q")
    project.git("submodule", "add", "-q", "./module", "module")
    project.git("submodule", "absorbgitdirs")

    assert listed(project, "glob:**/*.{log,tmp}") == {"nested/a.log", "module/a.log"}


def test_a_project_that_an_outer_repository_ignores_keeps_its_own_rules(project):
    project.git("init", "-q")
    project.file(".gitignore", "*\n")
    project.file("app/.gitignore", "*.log\n")
    touch(project, "app/a.log", "app/b.txt")

    assert listed(project, cwd="app") == {".gitignore", "b.txt"}


def test_rules_still_hold_in_a_repository_when_git_is_missing(project):
    project.git("init", "-q")
    project.file(".gitignore", "*.log\n")
    project.file(".git/info/exclude", "b.txt\n")
    touch(project, "src/a.log", "src/b.txt", "src/c.txt")
    project.only_programs()

    assert listed(project, "glob:src/*") == {"src/c.txt"}


def random_rule(rng):
    segments = ["a", "b", "ab", "*", "**", "a*", "*.c", "?", "[ab]", "[!a]*", "a.c", r"\#x", r"a\ ", "[a", "*b*"]
    body = "/".join(rng.choices(segments, k=rng.choice([1, 1, 1, 2, 3])))
    return rng.choice(["", "", "", "!", "!", "/", "!/", "#"]) + body + rng.choice(["", "", "", "/", " ", "\r"])


def test_our_reading_of_ignore_files_agrees_with_git(project):
    rng = random.Random(7)
    for case in range(120):
        folders = [f"t{case}/" + "".join(rng.choices(["a/", "b/", "ab/"], k=rng.randint(0, 3))) for _ in range(5)]
        for folder in folders:
            touch(project, *(folder + name for name in rng.sample(["a.c", "b.c", "c", "#x", "a ", "[a", "bb"], 3)))
        for folder in (f"t{case}/", *rng.sample(folders, 2)):
            project.file(folder + ".gitignore", "\n".join(random_rule(rng) for _ in range(rng.randint(1, 4))))
    unlimited = {"SUPERTOOL_MAX_OUTPUT": "0"}

    ours = listed(project, env=unlimited)
    project.git("init", "-q")

    by_git = set(project.git("ls-files", "-zo", "--exclude-standard").split("\0")[:-1])
    assert ours == by_git == listed(project, env=unlimited)
    assert project.git("ls-files", "-oi", "--exclude-standard").count("\n") > 300


def test_links_and_special_files_are_disclosed_and_never_followed_out(project):
    touch(project, "real/a.txt", ".env")
    (project.home / "far.txt").write_text("word far-side\n")
    links = {"alias.txt": "real/a.txt", "loop": ".", "self": "self", "innocent.txt": ".env"}
    for name, target in {**links, "door.txt": project.home / "far.txt", "gate": project.home}.items():
        (project.root / name).symlink_to(target)
    os.mkfifo(project.root / "pipe")

    result = project.run("grep:word")

    assert (result.code, "far-side" in result.out) == (0, False)
    assert "(2 results in 2 files" in result.out and "alias.txt\n" in result.out
    for disclosed in ("loop/ (links,", "self (unreadable)", "pipe (not regular files)", "2 paths (linked to outside"):
        assert disclosed in result.out


def test_a_folder_that_cannot_be_opened_is_disclosed(project):
    """Its path is longer than the system allows, which stops root as well."""
    touch(project, "a.txt")
    folder = os.open(project.root, os.O_RDONLY)
    for _ in range(20):
        os.mkdir("d" * 250, dir_fd=folder)
        folder, parent = os.open("d" * 250, os.O_RDONLY, dir_fd=folder), folder
        os.close(parent)
    os.close(folder)

    result = project.run("grep:word")

    assert (result.code, "1:word" in result.out, "(unreadable)" in result.out) == (0, True, True)


@pytest.mark.parametrize("op", ["grep:word:.:no-exclude", "glob:**:no-exclude", "tree:.:3:no-exclude", "ls"])
def test_cwd_never_opens_the_credential_folders_of_the_home_directory(project, op):
    (project.home / ".ssh").mkdir()
    (project.home / ".ssh" / "notes").write_text("word\n")
    (project.home / "open.txt").write_text("word\n")
    (project.home / "shortcut").symlink_to(".ssh/notes")

    out = project.run("cwd:~", op).out

    assert "open.txt" in out and "off limits" in out
    assert "\n.ssh" not in out and ("shortcut" not in out or op == "ls")
