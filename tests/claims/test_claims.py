import random

import pytest

from presets.claims.references import IssueUse, PathUse, find_references

CART = "def total():\n    return 4\n"
GUIDE = "# Guide\n\n## Set up & run\n\ntext\n\n## Notes\n\n## Notes\n"
GUIDE += "\n## <code>Q</code> &amp; `<a>`\n\n## \u0939\u093f\u0902\u0926\u0940\n\n## Cafe\u0301\n"
GUIDE += f"\n{'long ' * 30}end\n---\n"
GUIDE += "\n## Own {#chosen}\n\n## \u26a0\ufe0f Care\n"
BOARD = {"cmd": "true", "syntax": "board[:author=NAME,state=STATE]"}

HOLDS = [
    "`lib/cart.py`",
    "`lib/`",
    "`cart.py:2`",
    "`lib/cart.py:1-2`",
    "`lib/cart.py:2` says `return 4`",
    '`lib/cart.py:1` ("def total")',
    '`lib/cart.py` reads "def total ... return 4"',
    '`docs/guide.md` \u00a7 "Set up & run"',
    "[a](guide.md#set-up--run)",
    "[a](guide.md#notes-1)",
    "[a](../lib/cart.py#L2)",
    "[a](/lib/cart.py)",
    "[a](guide.md#q--a)",
    "[a](guide.md#\u0939\u093f\u0902\u0926\u0940)",
    "[a](guide.md#chosen)",
    f"[a](guide.md#{'long-' * 30}end)",
    "[a](guide.md#caf\u00e9)",
    "[a](guide.md#cafe\u0301)",
    "[a](guide.md#-care)",
    "[a](guide.md#%EF%B8%8F-care)",
    "[a](<guide.md> 'title')",
    "[a]: guide.md#notes",
    "`guide.md`",
    "`board:author=me,state=open`",
    "`read:lib/cart.py`",
    "`grep:limit=3:lib`",
    "`edit:::a=1:::b=2:::lib/cart.py`",
]
CONTRADICTED = {
    "`lib/gone.py`": "no such file, though its folder exists",
    "[a](gone.md)": "no such file, though its folder exists",
    '[a]: gone.md "title"': "no such file, though its folder exists",
    "[a](<gone away.md>)": "no such file, though its folder exists",
    "[a](gone(1).md)": "no such file, though its folder exists",
    "`lib/cart.py:3`": "the file has 2 lines",
    "`lib/cart.py:0`": "the file has 2 lines",
    "`lib/cart.py:1` says `return 4`": "'return 4' is on line 2, not there",
    '`lib/cart.py` says "return 5"': "'return 5' is not in the file",
    "[a](guide.md#absent)": "no heading gives #absent",
    '`lib/cart.py:1` says "total(): return"': "'total(): return' is elsewhere, not there",
    "[a](#absent)": "no heading gives #absent",
    '`docs/guide.md`, section "text"': "no heading 'text'",
    "`board:owner=me`": "board has no owner=; its syntax is board[:author=NAME,state=STATE]",
}
UNCHECKED = {
    "`elsewhere/deep/a.py`": "its folder is missing too",
    "`absent.py`": "nothing in the repository has this name",
    "`twin.py`": "2 have this name: a/twin.py, b/twin.py",
    "`frobnicate:12`": "no op of this name is enabled here",
    "`../../outside.md:1`": "it lies outside the repository",
    "`lib/link.py:1`": "it lies outside the repository",
    "`lib/image.png:1`": "lib/image.png is a binary file (2 bytes)",
    "x" * 10_001: "it is over 10000 characters long",
}
SKIPPED = ["`path/to/file.py`", "`lib/NAME.py`", "never `lib/old.py`", "Wrong: `board:owner=me`", "`origin/main`"]
NO_REFERENCES = ["`os.path`", "`1.2.3`", "`key: value`", "`https://example.com/a.py`", "`lib/*.py`", "`a::b`", "#4"]
NO_REFERENCES += ["[^1]: see.md", "[Note]: optional", "[a](#top)", "[a](<URL>)"]


@pytest.fixture
def checked(project):
    for name, content in {"lib/cart.py": CART, "docs/guide.md": GUIDE, "a/twin.py": "", "b/twin.py": ""}.items():
        project.file(name, content)
    project.file("lib/image.png", b"\0\1")
    (project.home / "private.py").write_text("private\n")
    (project.root / "lib/link.py").symlink_to(project.home / "private.py")
    project.config({"presets": ["claims"], "ops": {"board": BOARD}})
    project.git("init", "-q")

    def check(lines, encoding="utf-8", newline="\n", **settings):
        project.file("docs/doc.md", newline.join(lines).encode(encoding))
        return project.run("claims:docs/doc.md", **settings)

    return check


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_references_that_hold_make_a_clean_doc(checked, encoding, newline):
    fenced = ["```", "`lib/gone.py`", "```", "<!-- `lib/gone.py` -->"]

    result = checked([*HOLDS, *fenced, *SKIPPED, *NO_REFERENCES], encoding, newline, cwd="lib")

    assert result.code == 0
    assert result.out.splitlines()[1:] == [
        f"{len(HOLDS)} holds, 0 contradicted, 0 couldn't check",
        f"Skipped: {len(SKIPPED)} placeholders or counter-examples",
        "Only references were checked, not reasoning.",
    ]


@pytest.mark.parametrize(
    ("cases", "label", "code"), [(CONTRADICTED, "contradicted", 1), (UNCHECKED, "couldn't check", 0)]
)
def test_each_finding_has_its_line_and_reason(checked, cases, label, code):
    result = checked(["~~~", "~~~", *cases])

    counts, warning, *findings, _ = result.out.splitlines()[1:]
    assert (result.code, warning) == (code, "\u26a0 NOT A CLEAN DOC")
    assert counts.startswith("0 holds") and f"{len(cases)} {label}" in counts
    assert len(findings) == len(cases)
    for number, (finding, reason) in enumerate(zip(findings, cases.values()), 3):
        assert finding.startswith(f"{number}: {label}: ") and finding.endswith(f": {reason}")


def test_an_open_defect_is_unchecked_without_a_tracker(checked):
    out = checked(["#1", "## Open defects", "### Old", "- #2", "## History", "#3"]).out

    assert "0 holds, 0 contradicted, 1 couldn't check" in out
    assert "4: couldn't check: #2: no remote of this folder is on GitHub" in out


@pytest.mark.parametrize("path", ["../absent.md", "../home/private.py", "lib/link.py"])
def test_a_path_outside_is_refused_whether_or_not_it_exists(project, checked, path):
    result = project.run(f"claims:{path}")

    assert result.code == 2
    assert f"ERROR: {path} is outside the repository" in result.out


def test_a_missing_or_huge_document_is_an_error(project, checked):
    project.file("huge.md", "word " * 500_000)

    result = project.run("claims:absent.md", "claims:huge.md")

    assert result.code == 1
    assert "ERROR: not found" in result.out and "over the limit of 2 MB" in result.out


def test_references_are_found_on_their_own_lines_in_any_text():
    pieces = [
        "`a/b.py:3`",
        "`",
        "``",
        "](",
        "x.md#y)",
        '"q"',
        " says ",
        "\n",
        "\n```\n",
        "\n# Open defects\n",
        "#12",
        " ",
    ]
    chance, seen = random.Random(7), set()
    for _ in range(400):
        text = "".join(chance.choices(pieces, k=chance.randrange(30)))
        for reference in find_references(text).references:
            assert reference.text in text.split("\n")[reference.line - 1]
            seen.add(type(reference))
    assert seen >= {IssueUse, PathUse}
