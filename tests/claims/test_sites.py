"""Links as the generators of sites read them, and files that are gone."""

import shutil
import subprocess

import pytest

PAGE = """\
# Cart
## Cells that _Black_ will **skip**
## `new Cart(items[, tax][, options])`
## See [the guide][guide]
## server.host
### `total()` [#sum]
<h2 align="center">Raw heading</h2>
<a id=bare></a>

## Exception Assertions
"""
FILES = {
    "docs/api/cart.md": PAGE,
    "docs/api/index.mdx": "# API\n",
    "docs/api/auto.md": "::: shop.cart\n",
    "docs/money.md": "(rounding)=\n\n# Rounding\n",
    "docs/old.rst": ".. _labels/legacy:\n",
    "docs/public/logo.png": "",
    "src/shop/cart.py": "",
    ".gitignore": "/docs/generated/\n",
}
ANYWHERE = {
    "holds": [
        *("[a](../api/cart#cells-that-black-will-skip)", "[a](../api/cart.html)", "[a](../api/#api)", "[a](rounding)"),
        *("[a](labels/legacy)", "[a](/api/cart#sum)", "[a](/logo.png)", "[a](../api/cart.md#see-the-guide)"),
        *("[a](../api/cart.md#new-cartitems-tax-options)", "[a](../api/cart#raw-heading)", "[a](../api/cart#bare)"),
        "`shop/cart.py`",
    ],
    "couldn't check": [
        *("[a](/team)", "[a](../generated/cli.md)", "[a](../api/auto.md#shop.cart.total)", "`src/shop/tax`"),
        "Create `src/shop/tax.py` first.",
    ],
    "contradicted": [
        *("[a](../api/basket.md)", "[a](../gone/page.md)", "[a](../api/cart#absent)", "`src/gone/deep.py:3`"),
        "[a](../api/cart#ExceptionAssertions)",
    ],
}
GENERATORS = {
    "": {"couldn't check": ["[a](../api/cart.md#server-host)", "[a](api/cart.md)"], "contradicted": ["`src/app.py`"]},
    "mkdocs.yml": {
        "holds": ["[a](../api/cart.md#server-host)", "[a](../../api/cart/)"],
        "couldn't check": ["`src/app.py`"],
        "contradicted": [
            *("[a](../api/basket)", "[a](api/cart.md)", "[a](../../api/cart.md)", "[a](../api/cart.md##server-host)"),
            *(
                "[a](../api/cart.md#`server-host`)",
                "[a](../api/cart.md#cart-exception-assertions)",
                "`src/shop/tax.py`",
            ),
        ],
    },
    "docusaurus.config.js": {
        "holds": ["[a](api/cart.md)", "![a](@site/static/a.png)"],
        "contradicted": ["[a](../api/cart.md#server-host)"],
    },
    "docs/.vuepress/public/cart.svg": {"holds": ["![a](/cart.svg)"]},
    "docs/conf.py": {"holds": ["[a](#rounding)", "[a](genindex)"], "couldn't check": ["[a](shop.total)", "[a](#Cart)"]},
}


def verdicts(project, document, lines):
    project.file(document, "\n\n".join(lines))
    rows = [
        row.split(": ") for row in project.run(f"claims:{document}").out.splitlines() if row.split(":")[0].isdigit()
    ]
    found = {lines[int(number) // 2]: (verdict, ": ".join(why)) for number, verdict, _, *why in rows}
    return {line: found.get(line, ("holds", "")) for line in lines}


def contradicted(project, document, lines):
    return [line for line, (verdict, _) in verdicts(project, document, lines).items() if verdict == "contradicted"]


@pytest.fixture
def shop(project):
    project.config({"presets": ["claims"]})
    for name, text in FILES.items():
        project.file(name, text)
    project.commit_all()


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_link_is_contradicted_only_if_no_reading_of_it_works(project, shop, generator):
    if generator:
        project.file(generator)
    cases = (ANYWHERE, GENERATORS[generator])
    expected = {line: verdict for group in cases for verdict, lines in group.items() for line in lines}

    found = verdicts(project, "docs/usage/start.md", list(expected))

    assert {line: verdict for line, (verdict, _) in found.items()} == expected


def test_a_file_that_git_saw_go_is_contradicted_however_it_is_cited(project, shop):
    names = ("legacy/deep/pricing.py", "setup.py", "foo.py", "Makefile", "src/shop.proto")
    for name in names:
        project.file(name)
    project.commit_all()
    project.git("rm", "-q", *names)
    project.commit_all()
    commit = project.git("rev-parse", "--short=7", "HEAD").strip()
    cited = ["`legacy/deep/pricing.py`", "`deep/pricing.py`", "`pricing.py:3`", "`legacy/deep/`", "`setup.py`"]
    cited += ["The new prices are in `pricing.py`.", "`foo.py`", "[a](/foo.py)", "`Makefile`", "`shop.proto`"]

    found = verdicts(project, "docs/guide.md", [*cited, "Add it to your `setup.py`."])

    assert found.pop("Add it to your `setup.py`.")[0] == "couldn't check"
    assert {(verdict, why.partition(" was ")[2]) for verdict, why in found.values()} == {
        ("contradicted", f"deleted or moved in {commit}")
    }
    assert verdicts(project, "CHANGELOG.md", cited[:1])[cited[0]][0] == "couldn't check"


MKDOCS = {"mkdocs.yml": ""}
SITES = {
    "a folder of generated pages": ({}, "docs/usage/start.md", "[a](../examples/sorting)"),
    "a translation": (MKDOCS, "i18n/de/index.md", "[a](./money.md)"),
    "a flat site": ({"mix.exs": ""}, "guides/start.md", "![a](logo.png)"),
    "a page that includes it": ({"docs/changelog.md": ""}, "CHANGELOG.md", "[a](api/cart.md)"),
    "a redirect": ({"docs/.nojekyll": "", "docs/index.html": "alias: {'/team': 'x'}"}, "docs/a.md", "[a](team.md)"),
    "a numbered page": ({"docs/20-faq.md": ""}, "docs/a.md", "[a](./faq)"),
    "an anchor with its parents": ({}, "docs/a.md", "[a](api/cart.md#Cart-Exception-Assertions)"),
    "generated headings": ({"docs/b.md": "[[autodoc]] Cart"}, "docs/a.md", "[a](b.md#shop.Cart)"),
    "a tab": ({"docs/b.md": '=== "With npm"'}, "docs/a.md", "[a](b.md#with-npm)"),
    "the original's anchor": ({"docs/de/money.md": "# Runden"}, "docs/de/a.md", "[a](/money#rounding)"),
    "a term": ({"docs/book.toml": "", "docs/b.md": "# B\n\nnet\n  : Without tax.\n"}, "docs/a.md", "[a](b.md#net)"),
    "a macro": ({"docs/b.md": "{{ reference('cart') }}"}, "docs/a.md", "[a](b.md#total)"),
    "a tag in a heading": ({"docs/b.md": '## <a name="x"></a> Tax'}, "docs/a.md", "[a](b.md#a-name-x-a-tax)"),
    "an old version": (MKDOCS, "website/version-1/a.md", "![a](./public/logo.png)"),
    "a text that a page includes": (MKDOCS, "src/shop/help.md", "[a](../api/cart.md)"),
    "a page of the code's reference": ({"mix.exs": ""}, "guides/start.md", "[a](Shop.Cart.html)"),
    "part of a page": ({}, "src/shop/help.md", "[a](#options)"),
}


@pytest.mark.parametrize("site", SITES)
def test_a_link_that_some_site_makes_work_is_unchecked_and_a_broken_one_beside_it_is_not(project, shop, site):
    files, document, link = SITES[site]
    for name, text in files.items():
        project.file(name, text)

    found = verdicts(project, document, [link, "[a](absent.md)"])

    assert [verdict for verdict, _ in found.values()] == ["couldn't check", "contradicted"]


def test_a_file_deleted_since_the_last_commit_is_contradicted_unless_the_text_says_so(project, shop):
    (project.root / "src/shop/cart.py").unlink()
    stale = ["See `cart.py`.", "It moved to `shop/cart.py`.", "[a](/src/shop/cart.py)"]
    knowing = ["Formerly `src/shop/cart.py`.", "`src/shop/cart.py` was removed."]

    found = verdicts(project, "AGENTS.md", stale + knowing)

    assert [line for line, (verdict, _) in found.items() if verdict == "contradicted"] == stale
    assert found[stale[0]][1] == "src/shop/cart.py was deleted or moved in the working tree"


def test_a_deleted_file_is_contradicted_before_the_first_commit(project):
    project.config({"presets": ["claims"]})
    project.file("legacy/pricing.py")
    project.git("init", "-q")
    project.git("add", "legacy")
    shutil.rmtree(project.root / "legacy")

    assert contradicted(project, "README.md", ["`pricing.py`", "`absent.py`"]) == ["`pricing.py`"]


def test_a_namesake_does_not_stand_in_for_a_deleted_file_but_a_name_outlasts_a_move(project, shop):
    for name in ("NEWS.md", "src/NEWS.md", "tax.py", "shop/vat.py"):
        project.file(name, name)
    project.commit_all()
    project.git("rm", "-q", "NEWS.md")
    project.git("mv", "tax.py", "shop/vat.py", "src/shop")

    assert contradicted(project, "README.md", ["`NEWS.md`", "`tax.py`", "`shop/vat.py`"]) == [
        "`NEWS.md`",
        "`shop/vat.py`",
    ]


def add_a_long_history(project):
    commit = "commit refs/heads/long\ncommitter A <a@example.invalid> 1 +0000\ndata 1\nx\n"
    commits = f"{commit}from {project.git('rev-parse', 'HEAD').strip()}\n{commit * 101}"
    subprocess.run(
        ["git", "fast-import", "--quiet"], input=commits.encode(), cwd=project.root, env=project.env, check=True
    )
    project.git("symbolic-ref", "HEAD", "refs/heads/long")


def test_a_link_that_never_worked_is_contradicted_however_long_the_history(project, shop):
    add_a_long_history(project)
    project.file("docs/mkdocs.yml")
    project.file("docs/b.md", '```toml\n{{#include b.toml}}\n```\n{% note %}\n<A name="x"/>\n')
    anchors = [f"[a](api/cart.md#{anchor})" for anchor in ("one", "two", "three")] + ["[a](b.md#one)"]
    lines = [*anchors, "[a](features/one.md)", "[a](cart.md)", "[a](basket)", "[a](github.com/shop/cart)"]

    assert contradicted(project, "docs/a.md", lines) == lines


def test_an_anchor_that_keeps_its_punctuation_is_broken_on_a_forge(project, shop):
    line = "[a](docs/api/cart.md#server.host)"

    assert verdicts(project, "README.md", [line])[line][1] == "no heading gives #server.host; there is #serverhost"


def test_a_name_that_any_project_has_is_the_readers_in_a_manual(project, shop):
    for name in ("package.json", "tools/main.py", "tools/prices.py"):
        project.file(name)
    project.commit_all()
    add_a_long_history(project)
    project.git("rm", "-qr", "package.json", "tools")
    lines = ["`prices.py`", "`src/shop/tax.py`", "`main.py`", "`package.json`", "`src/tax.py`"]

    found = [contradicted(project, name, lines) for name in ("docs/recipes.md", "tools/README.md", "CONTRIBUTING.md")]

    assert found == [lines[:2], lines[:3], lines]


def test_a_file_that_went_long_ago_is_meant_only_if_the_document_named_it_then(project, shop):
    lines = ["`prices.py`", "`taxes.py`"]
    for name, text in {"src/prices.py": "", "src/taxes.py": "", "docs/architecture.md": lines[0]}.items():
        project.file(name, text)
    project.commit_all()
    project.git("rm", "-q", "src/prices.py", "src/taxes.py")
    project.commit_all()
    add_a_long_history(project)

    assert contradicted(project, "docs/architecture.md", lines) == lines[:1]
