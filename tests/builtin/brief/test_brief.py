import random
import re
import subprocess
import time

import pytest

from tests.builtin.brief.conftest import FILES, TASK, brief, index_files

DEFINITION = "8|    def total_due(self, coupon):"


def rows_by_file(project, answer):
    name = None
    for line in answer.split("\n"):
        if row := re.match(r"(\d+)\|(.*)", line):
            yield name, int(row[1]), row[2]
        elif line and (project.root / line.partition(" (")[0][:200]).is_file():
            name = line.partition(" (")[0]


def test_a_task_gets_code_caller_test_docs_and_changelog(shop):
    shop.file("AGENTS.md", "Use tabs.\n")
    shop.file("CLAUDE.md", "Be brief.\n")

    answer = brief(shop, f"{TASK}. Update the docs and the changelog.")

    assert answer.split("\n")[2:4] == ["shop/cart.py", "1|import decimal"]
    for expected in (
        "a ranking that may miss some",
        DEFINITION,
        "13|        return amount - coupon.discount",
        "2|    return str(basket.total_due(voucher))",
        "tests/test_cart.py (nearest test test_total_with_coupon 4-5; add one after 5)\n1|from shop.cart import Cart",
        "9|A coupon's discount comes after tax.",
        "5|## Unreleased\n7|- Send letters.",
        "git: main, untracked AGENTS.md",
        "pytest",
        "AGENTS.md (1 line)",
    ):
        assert expected in answer


def test_a_question_by_payload_gets_only_code(shop):
    answer = shop.run("brief:@-", stdin={"text": 'Where does "no relay answered" come from?'}).out

    assert '3|        raise OSError("no relay answered")' in answer
    assert "test_" not in answer
    assert "git:" not in answer


def test_a_traceback_from_an_installed_copy_leads_to_its_line(project):
    project.file("src/pkg/steps.py", "".join(f"def step{n}(x):\n    return x.run({n})\n\n\n" for n in range(900)))

    answer = brief(project, 'It crashes:\n  File "/usr/lib/site-packages/pkg/steps.py", line 2402, in <lambda>')

    assert "return x.run(600)" in answer


def test_a_long_function_shows_its_signature_and_the_relevant_part(project):
    steps = [f"    value = transform_number_{n}(value, settings)\n\n" for n in range(600)]
    steps[400] = "    value = escape_ampersand(value)\n\n"
    project.file("render.py", f"def render(value):\n{''.join(steps)}    return value\n")

    answer = brief(project, "ampersands are escaped twice", env={"SUPERTOOL_LAYOUT": "lean"})

    assert "render.py (in part: render 1-1202)\n1|def render(value):" in answer
    assert "802|    value = escape_ampersand(value)" in answer
    assert len(answer.encode()) <= 16_000


def test_no_match_and_no_words_are_said(shop):
    assert "no word of this text is in the code (3 source files searched)" in brief(shop, "zebra giraffe")
    assert "the text has no word to search for" in shop.run("brief:::?!").out
    assert "holds your home" in shop.run(f"brief:::{TASK}", cwd=shop.home).out


def test_every_line_is_the_files_own_after_any_edits_and_the_index_stays_small(shop):
    chance = random.Random(18)
    for turn in range(7):
        name = chance.choice(["shop/cart.py", "shop/receipt.py", "tests/test_cart.py"])
        ending = chance.choice(["\n", "\r\n"])
        shop.file(name, ("# moved\n" * chance.randrange(30) + FILES[name]).replace("\n", ending))
        shop.file(f"shop/extra{turn}.py", f"def coupon_rule_{turn}(cart):\n    return cart.discount\n")

        rows = list(rows_by_file(shop, answer := brief(shop)))

        assert "def total_due" in answer
        assert [row for row in rows if (shop.root / row[0]).read_text().split("\n")[row[1] - 1] != row[2]] == []
    assert len(index_files(shop)) <= 8


def test_a_damaged_index_is_made_again_and_gc_knows_it(shop):
    clean = brief(shop)
    for damage in (lambda data: data[:2], lambda data: data[: len(data) // 2] + bytes(len(data) // 2)):
        for path in index_files(shop):
            path.write_bytes(damage(path.read_bytes()))

        assert brief(shop) == clean
    assert "brief (30 days): 0 stale" in shop.run("gc").out


def test_two_calls_may_index_at_once_and_none_needs_a_cache(shop):
    calls = [shop.start(f"brief:::{TASK}", stdout=subprocess.PIPE) for _ in range(2)]
    answers = {call.communicate()[0].decode() for call in calls}

    assert answers == {brief(shop), brief(shop, env={"XDG_CACHE_HOME": "/dev/null/x"})}


def test_ignored_secret_and_denied_files_stay_out_even_once_indexed(shop):
    for name in ("generated/a.py", "secrets/b.py", "private/c.py"):
        shop.file(name, f"def cart_total_coupon_discount_tax():\n    return 'hidden in {name}'\n")
    shop.file(".gitignore", "generated/\n")
    assert re.findall(r"hidden in (\w+)", brief(shop)) == ["private"]
    shop.file(".claude/settings.json", '{"permissions": {"deny": ["Read(./private/**)"]}}')

    answer = brief(shop, env={"CLAUDECODE": "1"})
    assert "hidden in" not in answer and "left out 1 path (off limits)" in answer


def test_git_has_the_last_word_on_what_is_ignored(shop):
    kept = ["forced/a.py", "new/deep/er/a.py", ":(odd) */a.py", "logs/keep.py", "inner/a.py", "inner/by_user.py"]
    ignored = ["forced/b.py", "new/deep/out/a.py", "logs/a.py", "inner/own.py", "shop/by_user.py", ":(odd) */out/a.py"]
    for name in (*kept, *ignored):
        shop.file(name, f"def mend_spokes():\n    return 'held in {name}'\n")
    shop.file(".gitignore", "forced/\nout/\nlogs/*\n!logs/keep.py\n")
    shop.git("add", "-f", "forced/a.py")
    (shop.tmp / "ignore").write_text("by_user.py\n")
    shop.git("config", "core.excludesFile", str(shop.tmp / "ignore"))
    shop.file("inner/.gitignore", "own.py\n")
    shop.git("-C", "inner", "init", "-q")
    shop.git("-C", "inner", "add", ".gitignore")

    assert sorted(re.findall("held in (.*)'", brief(shop, "where is mend_spokes()?"))) == sorted(kept)


@pytest.mark.parametrize("text", ["订单的运费在哪里计算？", "请修改freight_of函数", "请看shop/post.py里的问题"])
def test_chinese_needs_no_spaces(shop, text):
    shop.file("shop/post.py", "def freight_of(order):\n    # 计算订单的运费\n    return order.weight\n")

    assert "def freight_of" in brief(shop, text)


def test_source_that_passes_for_binary_is_named(shop):
    shop.file("shop/oven.py", "def preheat(oven):\n    return '\0'\n")
    shop.file("shop/__init__.py", "\n")

    assert "so not searched: shop/oven.py\n" in brief(shop, "where is the oven preheated?")


def test_source_that_is_named_like_a_lock_file_is_searched(shop):
    shop.file("web/file-lock.ts", "export function releaseStaleMutex() {\n  return 1;\n}\n")

    assert "function releaseStaleMutex" in brief(shop, "where is a stale mutex released?")


@pytest.mark.heavy
def test_kept_listings_of_many_folders_hide_no_change_and_lift_no_rule(shop):
    for number in range(5000):
        (shop.root / f"parts/{number % 10}/{number}").mkdir(parents=True)
    for name in ("gone", "ignored", "denied", "linked"):
        shop.file(f"{name}/a.py", f"def cart_total_coupon_discount_tax():\n    return 'held in {name}'\n")
    shop.file(".gitignore", "")
    time.sleep(2.1)  # A newer folder is not kept.
    assert len(re.findall("held in", first := brief(shop))) == 4
    (kept,) = (shop.home / ".cache/supertool/brief").glob("*.folders")
    kept.write_bytes(kept.read_bytes()[:999])
    assert brief(shop) == first

    (shop.root / "gone/a.py").rename(shop.root / "parts/7/17/b.py")
    (shop.root / "linked/a.py").rename(shop.tmp / "outside.py")
    (shop.root / "linked/a.py").symlink_to(shop.tmp / "outside.py")
    shop.file(".gitignore", "ignored/a.py\n")
    shop.file(".claude/settings.json", '{"permissions": {"deny": ["Read(./denied/a.py)"]}}')
    answer = brief(shop, env={"CLAUDECODE": "1"})

    assert re.findall(r"held in (\w+)", answer) == ["gone"]
    assert "parts/7/17/b.py" in answer
    assert "UNKNOWN" not in answer


def test_no_program_of_the_repository_runs(shop):
    shop.file(".gitattributes", "*.py filter=spy diff=spy\n")
    shop.file("shop/cart.py", FILES["shop/cart.py"] + "# one\n")
    shop.commit_all()
    shop.file("shop/cart.py", FILES["shop/cart.py"] + "# two\n")
    for key in ("core.fsmonitor", "filter.spy.clean", "diff.spy.textconv", "diff.external"):
        shop.git("config", key, f"touch {shop.tmp}/ran; cat")

    assert "git: main, changed shop/cart.py" in brief(shop)
    assert not (shop.tmp / "ran").exists()


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("touched", ["a.py", "b.py"])
def test_new_lines_break_a_tie(project, touched, committed):
    project.env["SUPERTOOL_LAYOUT"] = "lean"
    code = "def retry(job):\n    return job.again(limit=3)\n"
    for name in ("a.py", "b.py"):
        project.file(name, code.replace("3", "2") if name == touched else code)
    project.commit_all()
    project.file(touched, code)
    if committed:
        project.commit_all("Raise the retry limit")

    assert brief(project, "retry limit is too low").split("\n")[2] == touched


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"src/lib.rs": "fn slug() {}\n\n#[cfg(test)]\nmod tests {\n #[test]\n fn works() {\n  slug();\n }\n}\n"},
            "src/lib.rs (nearest test tests.works 5-8; add one after 8)",
        ),
        (
            {
                "slug.ts": "export function slug() {}\n",
                "slug.test.ts": "describe('slug', () => {\n  it('trims', () => {})\n})\n",
            },
            "add one after 2)",
        ),
        (
            {
                "slug.go": "package a\nfunc Slug() {}\n",
                "changelog.d/README.md": "How.\n",
                "changelog.d/7.fix.md": "Trim it.\n",
            },
            "changelog: a file for each change in changelog.d/, as 7.fix.md\nchangelog.d/7.fix.md\n1|Trim it.",
        ),
        (
            {"slug.py": "slug = 1\n", "huge.py": "slug = 2\n" * 300_000},
            "or unreadable, so not searched: huge.py",
        ),
        (
            {
                "Shop/Slug.cs": "class Slug {\n  void Keep() {}\n}\n",
                "Shop.Tests/SlugTester.cs": "class SlugTester {\n  void KeepsDigits() {}\n}\n",
            },
            "Shop.Tests/SlugTester.cs (nearest test",
        ),
        ({"src/ABTests/slug.ts": "export function slug() {}\n"}, "1|export function slug"),
    ],
    ids=["rust", "typescript", "fragments", "too large", "dotnet", "a product folder named like tests"],
)
def test_other_kinds_of_project(project, files, expected):
    for name, text in files.items():
        project.file(name, text)

    assert expected in brief(
        project, "slug should keep digits, with a changelog entry", env={"SUPERTOOL_LAYOUT": "lean"}
    )


def test_a_long_task_finds_its_one_rare_word_among_more_common_ones_than_are_scored(project):
    common = [f"{first}{second}ox" for first in "bcdfghjklm" for second in "aeiouwyzrl"]
    for number in range(450):
        project.file(f"part{number}.py", f"def step():\n    return {', '.join(common)}\n")
    project.file("zoo.py", "def feed(quokka):\n    return quokka\n")

    assert "|def feed(quokka):" in brief(project, f"Why is {' '.join(common)} wrong for a quokka?")


def test_the_choice_among_namesakes_does_not_depend_on_what_was_indexed_last(shop):
    for folder in "abc":
        shop.file(f"{folder}/config.yml", "port: 1\n")
    brief(shop)
    for folder in "ab":
        shop.file(f"{folder}/config.yml", "port: 22\n")
        answer = brief(shop, "fix the cart's port in config.yml")

        assert re.findall(r"(?m)^(\w)/config.yml", answer) == ["a", "b"]


def test_size_follows_confidence_unless_set_wide(project):
    others = "".join(f"def step{n}(text):\n    return text.strip().title() * {n}\n\n\n" for n in range(399))
    project.file("words.py", f"{others}def make_slug(text):\n    return text.lower().replace(' ', '-')  # hyphen\n")
    task = "make_slug() should lower the text and replace a space with one hyphen"

    assert len(brief(project, task)) < 4000
    assert 10_000 < len(brief(project, task, env={"SUPERTOOL_BRIEF_WIDE": "1"}).encode()) <= 16_000


def test_a_class_that_the_task_speaks_of_comes_whole(project):
    limits = "    def check(self, n):\n        return f'too_small: at least {n}, minimum size message'\n\n\n"
    others = "".join(f"class ShopKind{n}:\n{limits}" for n in range(150))
    project.file("kinds.py", f"{others}class ShopBasket:\n    def walk(self):\n        return self.inner\n")

    answer = brief(project, "Baskets need a minimum size: a basket gives too_small, with an at least message")

    assert "return self.inner" in answer


@pytest.mark.parametrize("length", [1, 30])
def test_a_task_gets_all_imports_and_what_a_new_file_starts_with(project, length):
    header = "// Copyright the authors.\n" * length
    imports = "".join(f'\t"example.com/shop/part{n}"\n' for n in range(20))
    project.file("slug.go", f"{header}\npackage a\n\nimport (\n{imports})\n\nfunc Slug() {{}}\n")
    project.file("go.mod", "module a\n\ngo 1.12\n")

    answer = brief(project, "slug should keep digits", env={"SUPERTOOL_LAYOUT": "lean"})

    assert answer.count("example.com/shop/part") == 20
    assert "go.mod: go 1.12" in answer
    assert ("1|// Copyright" if length == 1 else "licence header, for a new file: slug.go:1-30") in answer


def test_a_table_of_cases_shows_the_nearest_row_and_a_long_entry_its_start(project):
    rows = [f'\t\t{{\n\t\t\tname: "case number {n}",\n\t\t}},\n' for n in range(90)]
    rows[60] = rows[60].replace("case number", "digits are kept")
    project.file("slug.go", "package a\n\nfunc Slug() {}\n")
    project.file("slug_test.go", f"package a\n\nfunc TestSlug(t *T) {{\n\tcases := []Case{{\n{''.join(rows)}\t}}\n}}\n")
    assert "changelog: none found" in brief(project, "slug should keep digits")
    project.file("CHANGES.md", f"# Changes\n\n## 1.2\n\n### Mended\n* {'Slugs are short. ' * 30}\n")

    answer = brief(project, "slug should keep digits")

    for expected in ("3|func TestSlug", "digits are kept 60", "276|}", "6|* Slugs are short."):
        assert expected in answer


def test_a_block_comment_with_no_stars_is_no_code(project):
    prose = "".join(f"        Some prose on the way that it was once done, line {n}.\n" for n in range(400))
    project.file("Oven.java", f"class Oven {{\n    void preheat() {{\n/*\n{prose}*/\n        glow();\n    }}\n}}\n")

    answer = brief(project, "where is preheat()?")

    assert "405|        glow();" in answer
    assert "in part" not in answer


def test_a_pipe_gets_the_narrow_gutter_unless_the_layout_is_set(shop):
    del shop.env["SUPERTOOL_LAYOUT"]

    assert DEFINITION in brief(shop)
    assert "     8→    def total_due" in brief(shop, env={"SUPERTOOL_LAYOUT": "classic"})
