"""The ops that resolve a conflict stay, whatever the paused commit did to the config."""

import subprocess

import pytest

from tests.guard.support import hook, write_json


def pause(project, *words):
    with pytest.raises(subprocess.CalledProcessError):
        project.git(*words)


@pytest.fixture
def diverged(project):
    project.file("lib/a.txt", "base\n")
    project.commit_all()
    project.git("checkout", "-qb", "other")
    project.file("lib/a.txt", "other\n")
    project.commit_all("other")
    project.git("checkout", "-q", "main")
    project.file("lib/a.txt", "main\n")
    project.commit_all("main")
    project.config({"presets": ["git"]})
    project.commit_all("config")
    return project


def test_a_rebase_that_stops_before_the_config_exists(diverged):
    pause(diverged, "rebase", "other")
    assert not (diverged.root / ".supertool.json").exists()
    assert "1 conflicted file" in diverged.run("git-conflicts", cwd="lib").out
    assert "unavailable here" in diverged.run("gh-pr").out
    write_json(diverged.home / ".claude/settings.json", {"permissions": {"ask": ["Bash(git push *)"]}})
    assert hook(diverged, "supertool git-push").decision == "ask"

    result = diverged.run("git-resolve:::theirs:::all", "git-continue")

    assert (result.code, result.out.splitlines()[0][:19]) == (0, "note: git is paused")
    assert diverged.git("log", "--format=%s").split() == ["config", "main", "other", "start"]


def test_a_merge_that_leaves_markers_in_the_config(diverged):
    diverged.git("checkout", "-q", "other")
    diverged.config({"presets": ["xml"]})
    diverged.commit_all("their config")
    diverged.git("checkout", "-q", "main")
    pause(diverged, "merge", "other")

    assert "2 conflicted files" in diverged.run("git-conflicts").out


def test_a_deleted_config_does_not_come_back_when_nothing_is_paused(diverged):
    (diverged.root / ".supertool.json").unlink()

    assert "unavailable here" in diverged.run("git-status").out
