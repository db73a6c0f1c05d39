import pytest

from tests.git.scratch import body

GAP = "".join(f"{n}\n" for n in range(10))


def two_blocks(repo, name="c.txt"):
    """Each side also has a change that merges cleanly."""
    shape = GAP.join(["{}\n"] * 4)
    repo.conflict(
        shape.format(*"abcd"), shape.format("o1", "o2", "OURS", "d"), shape.format("t1", "t2", "c", "THEIRS"), name
    )
    return lambda first, second: shape.format(first, second, "OURS", "THEIRS")


def test_conflicts_numbers_every_block(repo):
    assert body(repo.ok("git-conflicts")) == ["No conflicts"]
    two_blocks(repo)
    out = repo.ok("git-conflicts")
    assert "## c.txt (both modified): 2 blocks\nBlock 1, lines 1-5\n ours:\n  o1\n theirs:\n  t1\nBlock 2" in out
    assert "Abort: git merge --abort" in out


def test_in_a_rebase_both_ops_say_whose_each_side_is(repo):
    repo.conflict(command="rebase topic")
    assert repo.ok("git-conflicts", "git-resolve:::theirs:::all").count("theirs = YOUR commit") == 2
    assert repo.text("c.txt") == "ours\n"


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize(
    ("side", "first", "second"), [("ours", "o1", "o2"), ("theirs", "t1", "t2"), ("both", "o1\nt1", "o2\nt2")]
)
def test_a_side_is_taken_in_the_blocks_and_clean_hunks_stay(repo, style, side, first, second):
    repo.git("config", "merge.conflictStyle", style)
    merged = two_blocks(repo)
    out = repo.ok(f"git-resolve:::{side}:::c.txt")
    assert repo.text("c.txt") == merged(first, second) and repo.porcelain() == ["M  c.txt"]
    assert "Resolved 1, Refused 0, Failed 0, Remaining 0\nNext: git-commit:::--no-edit" in out


def test_blocks_are_staged_only_when_none_remains(repo):
    merged = two_blocks(repo)
    assert "there is no block 3" in repo.fails("git-resolve:::ours:::c.txt:::1,3")
    assert "not staged: 1 left" in repo.ok("git-resolve:::theirs:::c.txt:::2")
    assert repo.porcelain() == ["UU c.txt"]
    repo.ok("git-resolve:::ours:::c.txt:::1")
    assert repo.text("c.txt") == merged("o1", "t2") and repo.porcelain() == ["M  c.txt"]


def test_undo_brings_the_markers_back(repo):
    repo.conflict()
    before = repo.text("c.txt")
    repo.ok("git-resolve:::ours:::c.txt")
    repo.ok("undo")
    assert repo.text("c.txt") == before


@pytest.mark.parametrize(
    "theirs",
    [
        b"x\r\ntheirs\r\n",
        b"x\ncaf\xe9\n",
        b"x\nno newline",
        b"x\r\nno newline",
        b"old\rmac\r",
        b"x\na\rb\x0c\xe2\x80\xa8\n",
        b"\0binary",
        b"",
    ],
)
def test_the_chosen_side_keeps_its_bytes(repo, theirs):
    newline = b"\r\n" if b"\r\n" in theirs else b"\n"
    repo.conflict(b"x" + newline + b"base" + newline, b"x" + newline + b"ours" + newline, theirs)
    repo.ok("git-resolve:::theirs:::c.txt")
    assert (repo.root / "c.txt").read_bytes() == theirs


def test_both_is_refused_for_source_unless_forced_or_union(repo):
    repo.conflict("x = 0\n", "x = (\n", "x = 2\n", "m.py")
    assert "Refused 1" in repo.fails("git-resolve:::both:::m.py")
    out = repo.ok("git-resolve:::both:::m.py:::force")
    assert "1 with findings" in out and repo.porcelain() == ["M  m.py"]
    repo.sh("git checkout -qm m.py; echo '*.py merge=union' > .gitattributes")
    repo.ok("git-resolve:::both:::m.py")


def test_both_is_refused_when_it_would_repeat_a_heading(repo):
    repo.git("config", "merge.conflictStyle", "diff3")
    repo.conflict("", "## Added\n- a\n", "## Added\n- b\n", "NEWS.md")
    assert "repeat the heading '## Added'" in repo.fails("git-resolve:::both:::NEWS.md")
    repo.ok("git-resolve:::both:::NEWS.md:::force")


def test_a_block_that_reads_two_ways_is_left_alone(repo):
    repo.conflict("base\n", "Title\n=======\n", "theirs\n")
    before = repo.text("c.txt")
    assert "no clear block at line 1" in repo.ok("git-conflicts")
    assert "Failed 1" in repo.fails("git-resolve:::ours:::c.txt")
    assert repo.text("c.txt") == before and repo.porcelain() == ["UU c.txt"]


def test_a_longer_marker_size_is_honoured(repo):
    repo.commit("attributes", {".gitattributes": "*.txt conflict-marker-size=12\n"})
    repo.conflict("base\n", "Title\n=======\n", "theirs\n")
    repo.ok("git-resolve:::ours:::c.txt")
    assert repo.text("c.txt") == "Title\n=======\n"


@pytest.fixture
def every_kind(repo):
    base = {"UU": "base\n", "UD": "ud\n", "DU": "du\n", "DD": GAP}
    ours = {"UU": "ours\n", "AA": "ours\n", "UD": "ours ud\n", "DU": None, "DD": None, "AU": GAP}
    theirs = {"UU": "theirs\n", "AA": "theirs\n", "UD": None, "DU": "theirs du\n", "DD": None, "UA": GAP}
    repo.fork(base, ours, theirs)
    repo.sh("! git merge topic")
    assert repo.porcelain() == [f"{kind} {kind}" for kind in ("AA", "AU", "DD", "DU", "UA", "UD", "UU")]
    return repo


@pytest.mark.parametrize(("side", "ref"), [("ours", "main"), ("theirs", "topic")])
def test_every_unmerged_kind_is_listed_and_resolved(every_kind, side, ref):
    assert "Conflicts (7):" in every_kind.ok("git-status")
    assert every_kind.ok("git-conflicts").count("\n## ") == 7
    assert "Resolved 7" in every_kind.ok(f"git-resolve:::{side}:::all")
    assert every_kind.git("write-tree").strip() == every_kind.sha(f"{ref}^{{tree}}")
    assert all(line[1] == " " for line in every_kind.porcelain())


def test_edits_made_by_hand_are_never_thrown_away(every_kind):
    every_kind.sh("echo mine > UU; echo mine > UD")
    out = every_kind.fails("git-resolve:::theirs:::UU,UD,a.txt")
    assert (
        "UU: edited by hand and kept" in out and "UD: refused" in out and "a.txt: refused, it is not conflicted" in out
    )
    assert every_kind.text("UU") == every_kind.text("UD") == "mine\n"


def test_a_conflicted_link_and_submodule(repo):
    repo.sh("""
        point() {
            ln -sfn "$1" link; git add link
            git update-index --add --cacheinfo "160000,$(printf "$2%.0s" $(seq 40)),sub"
        }
        mkdir sub; point /base 1; git commit -qm base
        git checkout -qb topic; point /theirs 2; git commit -qm theirs
        git checkout -q main; point /ours 3; git commit -qm ours
        ! git merge topic
    """)
    assert "sub (both modified, submodule): no markers" in repo.ok("git-conflicts")
    repo.ok("git-resolve:::theirs:::all")
    assert repo.git("write-tree").strip() == repo.sha("topic^{tree}")


def test_a_long_side_is_cut_with_the_read_that_shows_it(repo):
    repo.conflict(ours="x\n" * 30)
    assert " ours (20 of 30):" in (out := repo.ok("git-conflicts")) and "+10 more: read:c.txt:1-34" in out


@pytest.mark.parametrize(
    "fields",
    ["mine:::c.txt", "ours", "ours:::c.txt:::x", "ours:::c.txt:::0", "ours:::c.txt,a.txt:::1", "ours:::c.txt:::1:::x"],
)
def test_bad_arguments_change_nothing(repo, fields):
    repo.conflict()
    assert "ERROR: " in repo.fails(f"git-resolve:::{fields}")
    assert "<<<<<<<" in repo.text("c.txt")


def test_an_undone_choice_is_a_conflict_again(repo):
    repo.conflict()
    repo.ok("git-resolve:::ours:::c.txt")
    repo.ok("undo")
    assert "still conflicted" in repo.fails("git-continue")
    repo.ok("git-resolve:::theirs:::c.txt", "git-continue")
    assert repo.git("show", "HEAD:c.txt") == "theirs\n"


def test_blocks_that_were_staged_by_hand_are_still_a_conflict(repo):
    repo.conflict()
    repo.git("add", "c.txt")
    assert "Block 1" in repo.ok("git-conflicts")
    for op in ("git-continue", "git-commit:::--no-edit", "git-commit:::m:::--all"):
        assert "still conflicted" in repo.fails(op)


@pytest.mark.parametrize(("side", "kept"), [("ours", "x"), ("theirs", "y")])
def test_the_longer_markers_of_a_file_renamed_on_both_sides_are_never_staged(repo, side, kept):
    def text(middle):
        return "".join(f"{middle if number == 20 else number}\n" for number in range(40))

    repo.fork({"f": text("base")}, {"f": None, "x": text("ours")}, {"f": None, "y": text("theirs")})
    assert "## x (added by ours): 1 block" in repo.fails("git-merge:topic")
    repo.ok(f"git-resolve:::{side}:::all")
    assert {path.name for path in repo.root.glob("?")} == {kept} and repo.git("show", f":{kept}") == text(side)


@pytest.mark.parametrize(("attribute", "bom"), [("UTF-16LE", b""), ("UTF-16LE-BOM", b"\xff\xfe")])
def test_a_utf_16_file_is_resolved_block_by_block(repo, attribute, bom):
    def saved(word):
        return bom + f"caf\u00e9\r\n{word}\r\nend\r\n".encode("utf-16-le")

    repo.commit("attributes", {".gitattributes": f"c.txt text eol=crlf working-tree-encoding={attribute}\n"})
    repo.conflict(saved("base"), saved("ours"), saved("theirs"))
    assert "still conflicted" in repo.fails("git-commit:::m:::c.txt")
    repo.ok("git-resolve:::theirs:::c.txt")
    assert (repo.root / "c.txt").read_bytes() == saved("theirs") and repo.porcelain() == ["M  c.txt"]


def test_under_autocrlf_a_file_committed_with_crlf_is_not_taken_for_edited(repo):
    repo.fork({"c.txt": "base\r\n"}, {"c.txt": "ours\r\n"}, {"c.txt": None})
    repo.sh("! git merge topic; git config core.autocrlf true")
    repo.ok("git-resolve:::theirs:::c.txt")
    assert repo.porcelain() == ["D  c.txt"]


def test_markers_that_are_the_content_of_a_file_that_one_side_deleted_stay(repo):
    lesson = "<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n"
    repo.conflict(lesson, f"{lesson}more\n", None)
    repo.ok("git-resolve:::ours:::c.txt", "git-commit:::--no-edit")
    assert repo.git("show", "HEAD:c.txt") == f"{lesson}more\n"


@pytest.mark.parametrize("op", ["git-commit:::--no-edit", "git-continue"])
def test_markers_that_were_staged_are_neither_suggested_for_a_commit_nor_committed(repo, op):
    repo.conflict()
    repo.git("add", "c.txt")
    status = repo.ok("git-status")
    assert "staged with conflict markers (1): c.txt" in status and status.endswith("Next: git-conflicts\n")
    assert "still conflicted" in repo.fails(op)
    repo.file("c.txt", "mended\n")
    assert "Next: git-commit:::--no-edit" in repo.ok("git-status", op).splitlines()
    assert repo.git("show", "HEAD:c.txt") == "mended\n"


@pytest.mark.parametrize("side", ["ours", "theirs", "both"])
def test_a_resolution_that_equals_one_side_is_kept(repo, side):
    repo.conflict()
    repo.file("c.txt", "theirs\n" if side == "ours" else "ours\n")
    before = repo.text("c.txt")
    assert "edited by hand and kept" in repo.ok(f"git-resolve:::{side}:::all")
    assert repo.text("c.txt") == repo.git("show", ":c.txt") == before


def test_force_replaces_a_kept_file_and_undo_brings_it_back(repo):
    repo.conflict()
    repo.file("c.txt", "mine\n")
    assert "add :::force to take theirs whole" in repo.ok("git-resolve:::theirs:::c.txt")
    repo.ok("git-resolve:::theirs:::c.txt:::force")
    assert repo.text("c.txt") == repo.git("show", ":c.txt") == "theirs\n"
    repo.ok("undo", "git-continue")
    assert repo.text("c.txt") == repo.git("show", "HEAD:c.txt") == "mine\n"


@pytest.mark.parametrize("theirs", [b"\0theirs", None])
def test_a_whole_file_or_a_deletion_can_be_undone(repo, theirs):
    repo.conflict(b"\0base", b"\0ours", theirs)
    repo.ok("git-resolve:::theirs:::all")
    assert [path.read_bytes() for path in repo.root.glob("c.txt")] == [theirs] * bool(theirs)
    repo.ok("undo")
    assert (repo.root / "c.txt").read_bytes() == b"\0ours"


def test_a_conflict_of_modes_takes_the_sides_mode(repo):
    repo.sh("""
        git checkout -qb topic; echo same > run; chmod +x run; git add run; git commit -qm theirs
        git checkout -q main; echo same > run; git add run; git commit -qm ours; ! git merge topic
    """)
    assert "still conflicted" in repo.fails("git-continue")
    repo.ok("git-resolve:::theirs:::all")
    assert repo.git("write-tree").strip() == repo.sha("topic^{tree}")


def test_a_conflicted_file_that_is_gone_from_disk_gets_its_side(repo):
    repo.conflict()
    repo.sh("rm c.txt")
    repo.ok("git-resolve:::theirs:::c.txt")
    assert (repo.text("c.txt"), repo.porcelain()) == ("theirs\n", ["M  c.txt"])


def test_the_whole_file_write_takes_no_other_files_text(repo):
    repo.conflict()
    for blob in ("HEAD:a.txt", repo.sha("HEAD:a.txt")):
        assert "is no side of a conflict in c.txt" in repo.fails(f"git-resolve-whole:::c.txt:::{blob}")
    assert "<<<<<<<" in repo.text("c.txt")
