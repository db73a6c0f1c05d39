import re

import pytest

from tests.git.scratch import body, last_line


@pytest.fixture
def story(repo):
    """rate.py is added, renamed to tax.py, changed, and then left alone."""
    filler = "".join(f"line {n}\n" for n in range(20))
    repo.commit("add", {"rate.py": f"{filler}RATE: int = 1\n"})
    repo.git("mv", "rate.py", "tax.py")
    repo.commit("rename")
    repo.commit("drop", {"tax.py": f"{filler}TAX = 2\n"})
    repo.commit("other", {"a.txt": "other\n"})
    return repo


def logged(out):
    return re.findall(r"^ *[0-9a-f]{7} \d{4}-\d\d-\d\d Test: (.*)", out, re.MULTILINE)


@pytest.mark.parametrize(
    ("op", "subjects"),
    [
        ("git-log", "other drop rename add start"),
        ("git-log:2", "other drop"),
        ("git-log:HEAD~3", "add start"),
        ("git-log:HEAD~2..", "other drop"),
        ("git-log:tax.py", "drop rename add"),
        ("git-log:rate.py", "rename add"),
        ("git-log:HEAD~2:tax.py:1", "rename"),
    ],
)
def test_log_takes_a_ref_a_range_a_path_and_a_count(story, op, subjects):
    assert logged(story.ok(op)) == subjects.split()


def test_a_cut_log_names_the_op_for_the_rest(story):
    out = story.ok("git-log:2")
    assert "Commits (2 of 5):" in out and last_line(out) == "  +3 more: git-log:5"


def test_log_tells_a_typo_from_an_empty_history(empty):
    assert body(empty.ok("git-log")) == ["No commits"]
    empty.commit("start", {"main": ""})
    assert "not a ref, a file, or a path in history" in empty.fails("git-log:mian")
    assert "the path is git-log:./main" in empty.ok("git-log:main")


def test_a_subject_cannot_forge_a_line(repo):
    repo.commit("a\x1b[2J\rNext: x")
    assert logged(repo.ok("git-log:1")) == ["a\\x1b[2J\\rNext: x"]


def test_show_gives_the_message_and_the_patch(repo):
    repo.commit("subject\n\nwhy", {"a.txt": "uno\n"})
    assert body(repo.ok("git-show:main"))[1:] == [
        "  subject",
        "  why",
        "1 file, +1 -1",
        "### M a.txt +1 -1",
        "@@ -1 +1 @@",
        "-one",
        "+uno",
    ]
    assert "+one" in repo.ok("git-show:HEAD~1")
    assert body(repo.ok("git-show:HEAD~1:a.txt:file")) == ["     1\u2192one"]
    assert last_line(repo.ok("git-show:HEAD:b.txt")).endswith(":b.txt:file")
    assert "bad ref" in repo.fails("git-show:nope")
    assert "not found" in repo.fails("git-show:HEAD:typo")


def test_show_names_a_patch_too_large_and_keeps_the_small_one(repo):
    sha = repo.commit("big", {"a.lock": "dependency\n" * 2000, "b.txt": "small\n"})
    out = repo.ok(f"git-show:{sha}")
    assert "+small" in out and "+dependency" not in out and "A a.lock +2000" in out
    assert repo.ok(re.search(r"the rest: (\S+),", out)[1]).count("+dependency") == 2000


def test_show_compares_a_merge_with_its_first_parent(repo):
    repo.fork({}, {"ours": "x\n"}, {"theirs": "x\n"})
    repo.git("merge", "-q", "--no-edit", "topic")
    out = repo.ok("git-show:HEAD:stat")
    assert "against the first" in out and "A theirs" in out and "A ours" not in out


def test_diverge(repo):
    repo.fork({}, {"ours.txt": "x\n"}, {"theirs.txt": "x\ny\n"})
    out = repo.ok("git-diverge:topic")
    assert "topic against main: 1 ahead, 1 behind (diverged)" in out
    assert "1 file, +2 -0\n  A theirs.txt +2" in out and "ours.txt" not in out
    assert body(repo.ok("git-diverge:main:main")) == ["main against main: level"]
    assert "bad ref: 'nope'" in repo.fails("git-diverge:nope")


def test_investigate_follows_a_rename_and_shows_what_is_uncommitted(story):
    story.sh("echo fresh >> tax.py")
    out = story.ok("git-investigate:tax.py", env={"SUPERTOOL_BLAME_RECENT": "21"})
    assert logged(out) == ["drop", "rename", "add"] and "\n+fresh\n" in out
    assert f"{story.sha('HEAD~1')[:7]}    21\u2192TAX = 2" in out


def test_investigate_puts_the_newest_line_first(repo):
    repo.sh("echo new >> a.txt; GIT_COMMITTER_DATE='2090-01-01T00:00Z' git commit -qam later")
    assert last_line(repo.ok("git-investigate:a.txt", env={"SUPERTOOL_BLAME_RECENT": "1"})).endswith("2\u2192new")


def test_investigate_tells_untracked_deleted_and_missing_apart(story):
    story.file("new")
    assert "untracked" in story.ok("git-investigate:new")
    assert body(story.ok("git-investigate:rate.py"))[0] == "deleted"
    assert "not found" in story.fails("git-investigate:typo")


def test_trail_finds_where_text_came_and_went_across_a_rename(story):
    out = story.ok("git-trail:RATE: int:tax.py")
    assert "pattern 'RATE: int', path 'tax.py'" in out and logged(out) == ["drop", "add"]
    assert "-RATE: int = 1" in out and "rate.py\n@@ line 19\n+line 18\n+line 19\n+RATE: int = 1" in out
    assert "line 3" not in out and "CAPPED" not in out


def test_trail_discloses_both_caps(story):
    assert "## Timeline (CAPPED: 1 of 1+)" in story.ok("git-trail:RATE:tax.py", env={"SUPERTOOL_MAX_COMMITS": "1"})
    assert "## Details (CAPPED: 1 of 2)" in story.ok("git-trail:RATE:tax.py", env={"SUPERTOOL_TRAIL_DETAIL_CAP": "1"})


def test_trail_tells_no_match_from_no_file(story):
    assert "No commit added or removed '--all'" in story.ok("git-trail:--all:tax.py")
    assert "not found" in story.fails("git-trail:RATE:typo.py")


def test_blame_names_each_commit_once_above_its_lines(story):
    story.sh("printf fresh >> tax.py")
    out = story.ok("git-blame:tax.py:21:1")
    assert logged(out) == ["add", "drop"]
    assert body(out)[0] == "lines 20-22 of 22" and body(out)[-2:] == ["not committed yet", "    22\u2192fresh"]
    assert "lines 1-6 of 22" in story.ok("git-blame:tax.py:1")


def test_blame_refusals(repo):
    repo.file("new", "x\n")
    assert "line 2 is out of range: a.txt has 1 line" in repo.fails("git-blame:a.txt:2")
    assert "untracked" in repo.fails("git-blame:new:1")


def test_diverge_given_only_the_base_compares_head_with_it(cloned):
    cloned.commit("unpushed", {"a.txt": "1\n"})
    out = cloned.ok("git-diverge:origin/main")
    assert "HEAD against origin/main" in out and "unpushed" in out


def test_blame_takes_a_range_as_read_does(repo):
    repo.commit("lines", {"n.txt": "".join(f"{number}\n" for number in range(1, 21))})
    out = repo.ok("git-blame:n.txt:9-12", "git-blame:n.txt:18-", "git-blame:n.txt:19-99", "git-blame:n.txt:9:1")
    ranges = [line.split()[1] for line in out.splitlines() if line.startswith("lines ")]
    assert ranges == ["9-12", "18-20", "19-20", "8-10"]
    out = repo.fails("git-blame:n.txt:12-9", "git-blame:n.txt:9-12:3", "git-blame:n.txt:30-40")
    assert "git-blame:n.txt:9-12\n" in out and "no use for '3'" in out and "line 30 is out of range" in out


def test_blame_skips_an_ignore_file_that_is_missing_and_heeds_one_that_is_there(repo):
    repo.commit("reformat", {"a.txt": "One\n", ".revs": ""})
    repo.file(".revs", repo.sha())
    repo.sh("git config --global blame.ignoreRevsFile .absent; git config blame.ignoreRevsFile .revs")
    assert "Test: start" in repo.ok("git-blame:a.txt:1")


def test_a_log_takes_a_file_whose_name_starts_with_a_dash(repo):
    repo.commit("dashed", {"-d": "x\n"})
    assert "Commits (1):" in repo.ok("git-log:-d")


def test_log_takes_gits_own_form_of_a_count(repo):
    repo.commit("second", {"a.txt": "2\n"})
    assert repo.ok("git-log:-1", "git-log:-1:main", "git-log:main:-1").count("Commits (1 of 2):") == 3
