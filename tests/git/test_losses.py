"""What git, left to itself, would overwrite, strip or drop in a merge or a rebase."""

import pytest

SAMPLE = "a\nb\nc\n<<<<<<< HEAD\nmine\n=======\nyours\n>>>>>>> topic\nd\n"
MESSAGE = "#12 fix it\n\nbody\n# Heading\n"


@pytest.mark.parametrize("op", ["git-merge:topic", "git-rebase:topic"])
def test_a_file_that_we_stopped_tracking_is_not_overwritten(repo, op):
    repo.fork({"local": "base\n"}, {"local": None, ".gitignore": "local\n"}, {"local": "theirs\n"})
    repo.file("local", "precious\n")
    assert "ignored files would be overwritten: local" in repo.fails(op)
    assert repo.text("local") == "precious\n"


@pytest.mark.parametrize("op", ["git-merge:topic", "git-rebase:topic"])
@pytest.mark.parametrize("we_rename", [True, False])
def test_an_ignored_file_in_a_renamed_folder_is_not_overwritten(repo, op, we_rename):
    sides = [{"old/sub/a": None, "new/sub/a": "text\n"}, {"old/sub/local": "added\n"}]
    repo.fork({"old/sub/a": "text\n"}, *(sides if we_rename else sides[::-1]))
    repo.file(".git/info/exclude", "/new/sub/local\n")
    repo.file("new/sub/local", "precious\n")
    assert "would be overwritten: new/sub/local" in repo.fails(op)
    assert repo.text("new/sub/local") == "precious\n"


@pytest.mark.parametrize("start", ["rebase topic", "rebase --apply topic", "cherry-pick topic..main"])
def test_a_later_step_does_not_overwrite_an_ignored_file(repo, start):
    repo.fork({"c.txt": "base\n"}, {"c.txt": "ours\n"}, {"c.txt": "theirs\n"})
    repo.commit("later", {"local": "committed\n"})
    repo.sh(f"git checkout -q {'topic' if 'cherry' in start else 'main'}; ! git {start}")
    repo.file(".git/info/exclude", "local\n")
    repo.file("local", "precious\n")
    assert "would be overwritten: local" in repo.fails("git-resolve:::theirs:::all", "git-continue")
    assert repo.text("local") == "precious\n"
    assert "finished" in repo.ok("move:local:aside", "git-continue:::--no-extra")


@pytest.mark.parametrize("sample", [SAMPLE, "a\nb\nc\n<<<<<<< HEAD\nd\n"])
@pytest.mark.parametrize("by_hand", [False, True])
def test_markers_that_are_a_files_own_text_stay(repo, sample, by_hand):
    repo.conflict(*(f"{sample}e\nf\n{line}\n" for line in ("base", "ours", "theirs")))
    listing = repo.ok("git-conflicts")
    assert "1 block\n" in listing and "no clear block" not in listing
    if by_hand:
        repo.file("c.txt", f"{sample}e\nf\ntheirs\n")
    else:
        repo.ok("git-resolve:::theirs:::all")
    repo.ok("git-continue")
    assert repo.git("show", "HEAD:c.txt") == f"{sample}e\nf\ntheirs\n"


@pytest.mark.parametrize(
    ("start", "op"),
    [
        ("git rebase main", "git-continue"),
        ("git rebase main", "git-commit:::--no-edit"),
        ("git checkout -q main; git cherry-pick topic", "git-continue"),
        ("git checkout -q main; git cherry-pick topic", "git-commit:::--no-edit"),
    ],
)
def test_message_lines_that_look_like_comments_survive_a_conflict(repo, start, op):
    repo.fork({"c.txt": "base\n"}, {"c.txt": "ours\n"}, {"c.txt": "theirs\n"})
    repo.git("checkout", "-q", "topic")
    repo.git("commit", "-q", "--amend", "-m", MESSAGE, "--author=Other <other@example.com>", "--date=2001-02-03T04:05Z")
    repo.sh(f"{start} || true")
    repo.ok("git-resolve:::theirs:::all", op)
    assert repo.git("log", "-1", "--format=%B").strip() == MESSAGE.strip()
    if op == "git-continue":
        assert repo.git("log", "-1", "--format=%an %at") == "Other 981173100\n"
        assert "in progress" not in repo.ok("git-status") and repo.subjects()[1] == "ours"


@pytest.mark.parametrize(("side", "subjects"), [("ours", ["theirs"]), ("theirs", ["ours", "theirs"])])
def test_a_commit_that_a_resolution_emptied_is_named(repo, side, subjects):
    repo.conflict(command="rebase topic")
    picked = repo.sha("main")
    out = repo.ok(f"git-resolve:::{side}:::all", "git-continue")
    assert repo.subjects()[:-2] == subjects
    assert (f"none of its changes: {picked[:7]} ours; git-show:" in out) == (side == "ours")


def test_a_commit_made_at_the_stop_is_not_called_dropped(repo):
    repo.conflict(command="rebase topic")
    assert "dropped" not in repo.ok("git-resolve:::theirs:::all", "git-commit:::reworded", "git-continue")


@pytest.mark.parametrize("other", ["ln -s elsewhere f", "mkdir f; echo x > f/x"])
def test_a_stand_in_name_is_not_committed_unasked(repo, other):
    repo.commit("base", {"f": "base\n"})
    repo.sh(f"git checkout -qb topic; rm f; {other}; git add -A; git commit -qm theirs; git checkout -q main")
    repo.commit("ours", {"f": "ours\n"})
    repo.fails("git-merge:topic")
    assert "stand-in name for 'f'" in repo.fails("git-resolve:::ours:::all", "git-continue")
    repo.ok("move:::f~HEAD:::kept", "git-continue:::f~HEAD:::kept")
    assert repo.git("show", "HEAD:kept") == "ours\n" and "~" not in repo.git("ls-files")


def test_half_of_a_move_is_not_committed(repo):
    repo.commit("more", {"old": "text\n"})
    repo.conflict()
    repo.ok("move:old:new", "git-resolve:::ours:::all")
    assert "git-continue:::new:::old" in repo.fails("git-continue")
    repo.ok("git-continue:::--no-extra")
    assert repo.git("show", "HEAD:old") == "text\n"


def test_blocks_are_not_committed_under_another_name(repo):
    repo.conflict()
    assert "d.txt holds conflict blocks" in repo.fails("move:c.txt:d.txt", "git-continue:::c.txt:::d.txt")
    assert repo.subjects()[0] == "ours"


def test_undo_of_a_whole_side_says_how_to_choose_again(repo):
    repo.conflict(theirs=None)
    repo.ok("git-resolve:::theirs:::c.txt")
    assert "still staged" in repo.ok("undo")
    assert ":::force" in repo.fails("git-resolve:::ours:::c.txt")
    repo.ok("git-resolve:::ours:::c.txt:::force", "git-continue")
    assert repo.git("show", "HEAD:c.txt") == "ours\n"


@pytest.mark.parametrize(("side", "mode"), [("ours", "100644"), ("theirs", "100755")])
def test_a_file_that_both_added_gets_the_mode_of_the_side(repo, side, mode):
    repo.fork({"other": ""}, {"run": "ours\n"}, {"run": "theirs\n"})
    repo.sh("git checkout -q topic; chmod +x run; git commit -qam x; git checkout -q main; ! git merge topic")
    repo.ok(f"git-resolve:::{side}:::run")
    assert repo.git("ls-files", "--stage", "run").startswith(mode)


def test_both_sides_of_a_first_line_leave_one_bom(repo):
    repo.conflict(*(f"\ufeff{line}\n".encode() for line in ("base", "ours", "theirs")))
    repo.ok("git-resolve:::both:::all")
    assert (repo.root / "c.txt").read_bytes() == "\ufeffours\ntheirs\n".encode()


@pytest.mark.parametrize(("name", "offer"), [("c.txt", "ours|theirs|both:::"), ("c.py", "ours|theirs:::")])
def test_both_is_offered_only_where_it_would_be_taken(repo, name, offer):
    repo.conflict(name=name)
    assert offer in repo.ok("git-conflicts") and offer in repo.fails("git-continue")


def test_a_file_that_was_set_aside_can_take_its_name_back(repo):
    repo.commit("base", {"f": "base\n"})
    repo.sh("git checkout -qb topic; ln -sf elsewhere f; git commit -qam theirs; git checkout -q main")
    repo.commit("ours", {"f": "ours\n"})
    repo.fails("git-merge:topic", "git-resolve:::ours:::all")
    repo.ok("move:::f~HEAD:::f", "git-continue:::f~HEAD:::f")
    assert repo.git("show", "HEAD:f") == "ours\n" and not repo.porcelain()


@pytest.mark.parametrize(("removal", "left"), [("rm -q", []), ("rm -q --cached", ["?? f"])])
def test_a_file_made_anew_is_committed_and_one_that_was_untracked_is_not(repo, removal, left):
    repo.commit("base", {"f": "base\n"})
    repo.git(*removal.split(), "f")
    repo.ok("paste:::f:::new", "git-commit:::again:::f")
    assert repo.porcelain() == left
