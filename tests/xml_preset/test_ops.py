"""What the three ops print, and what they refuse."""

import pytest

from tests.xml_preset.generate import answers

REPORT = """<?xml version="1.0"?>
<!DOCTYPE coverage SYSTEM "coverage.dtd">
<coverage rate="1e-05">
  <class name="Cart &amp; co" file="lib/cart.py">
    <line number="3" hits="0"/>
    <line number="4"
          hits="2"/>
  </class>
  <class name="Tax" file="lib/tax.py"><!-- why -->
    <line number="9" hits="0"/>
    <note by="">one <![CDATA[<two> &x;]]>
three</note>
  </class>
</coverage>
"""
SPACED = """<feed xmlns="urn:f" xmlns:m="urn:m" xmlns:same="urn:m">
<entry m:id="1"/><m:entry same:id="2"/>
<same:entry xmlns:e="urn:e"/></feed>"""


def ask(project, op, content=REPORT):
    project.file("doc.xml", content)
    result = project.run(op)
    return result.code, result.out.partition("\n")[2].removesuffix("\n")


def test_answers(project):
    project.file("doc.xml", REPORT)
    cases = {
        "xml:doc.xml://line[@hits=0]": "5:line @number=3 @hits=0\n10:line @number=9 @hits=0",
        "xml:doc.xml://line[position()=2]": "6:line @number=4 @hits=2",
        'xml:doc.xml://class[contains(@file,"cart")]': '4:class @name="Cart & co" @file=lib/cart.py',
        "xml:doc.xml://class[not(note) or starts-with(@name,'X')]/@file": "4:class @file=lib/cart.py",
        "xml:doc.xml:.//note": '11:note @by="" "one <two> &x;\\nthree"',
        "xml:doc.xml://comment() | //note/text()": '9:#comment "why"\n11:#text "one <two> &x;\\nthree"',
        "xml:doc.xml://note:full": '11:<note by="">one &lt;two&gt; &amp;x;\nthree</note>',
        "xml_attr:doc.xml://note:by": '""',
        "xml:doc.xml://note/preceding-sibling::*[1]:full": '10:<line number="9" hits="0"/>',
        "xml:doc.xml:sum(//@hits) div count(//line)": "0.666666666666667",
        "xml:doc.xml:number(/*/@rate)": "0.00001",
        "xml:doc.xml:1 div 0 > 0 and string(0 div 0) = 'NaN'": "true",
        "xml:doc.xml://absent": "0 matches",
        "xml_attr:doc.xml://*:number": "3\n4\n9",
        "xml_attr:doc.xml://class:path": "(2 matches, none with 'path'; attributes there: file, name)",
        "xml_count:doc.xml://class[line[@hits>0 and @number<5]]": "1",
        "xml_count:doc.xml://absent": "0",
    }

    assert dict(zip(cases, answers(project, cases))) == cases


def test_prefixes_mean_what_they_mean_in_the_file(project):
    project.file("doc.xml", SPACED)
    cases = {
        "xml:doc.xml://m:entry": "2:m:entry @same:id=2\n3:same:entry",
        "xml:doc.xml://m:*[2]:full": '3:<same:entry xmlns:e="urn:e"/>',
        "xml_attr:::doc.xml::://*:entry:::m:id": "1\n2",
    }

    assert dict(zip(cases, answers(project, cases))) == cases


def test_a_default_namespace_is_named_with_the_call_that_works(project):
    code, out = ask(project, "xml_count:doc.xml:/feed/entry", SPACED)

    assert (code, out.partition(" a plain name")[0]) == (0, "0\nnote:")
    assert ask(project, out.partition("; use ")[2], SPACED) == (0, "3")


@pytest.mark.parametrize("settings", [{"SUPERTOOL_XML_MAX_MATCHES": "90"}, {"SUPERTOOL_MAX_OUTPUT": "2000"}])
def test_a_cut_list_names_the_op_for_the_rest(project, settings):
    project.file("doc.xml", "<r>" + "".join(f'<item n="{n}"/>' for n in range(200)) + "</r>")
    op, rows = "xml:doc.xml://item", []
    while op:
        lines = project.run(op, env=settings).out.splitlines()[1:]
        op = lines.pop().partition(" matches) ")[2] if " matches) " in lines[-1] else ""
        rows += lines
        assert len(lines) < 200

    assert rows == [f"1:item @n={n}" for n in range(200)]


def test_a_cut_value_names_the_op_for_all_of_it(project):
    content = f"<r>{'x' * 300}</r>"

    _, out = ask(project, "xml:doc.xml:/r", content)

    assert "(+100 chars)" in out
    assert ask(project, out.partition("in full: ")[2], content) == (0, f"1:{content}")


def test_an_expression_that_cannot_be_run_is_an_error_and_never_zero(project):
    project.file("doc.xml", REPORT)
    cases = [
        ("//absent[ends-with(@a, 'x')]", "function 'ends-with()' is not supported"),
        ("//line[@hits=$n]", "variable '$n' is not supported"),
        ("//line/namespace::*", "axis 'namespace' is not supported"),
        ("//line/string()", "step 'string()' is not supported"),
        ("//line[@hits eq 0]", "not 'eq' at character 14"),
        ("//line[@hits='0]", "quote at character 14 is never closed"),
        ("//line[", "not the end"),
        ("//line[contains(@a)]", "contains() takes 2 arguments, not 1"),
        ("//line[count('a')]", "count() needs a node set"),
        ("//svg:path", "declares no prefix 'svg'"),
        ("count(//line)", "gives a number, not nodes"),
        ("(" * 40 + "a" + ")" * 40, "nested more than 30"),
        ("a|" * 400 + "a", "more than 500 parts"),
    ]

    outs = answers(project, [f"xml_count:doc.xml:{xpath}" for xpath, _ in cases])

    assert [out for out, (_, said) in zip(outs, cases) if not out.startswith("ERROR: ") or said not in out] == []


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('<!DOCTYPE r [<!ENTITY a "aa">]><r>&a;</r>', "declares the entity 'a' at line 1"),
        ('<!DOCTYPE r [<!ENTITY % p SYSTEM "other.xml">%p;]><r/>', "declares the entity 'p'"),
        ('<!DOCTYPE r SYSTEM "r.dtd">\n<r>&nbsp;</r>', "uses the entity 'nbsp' at line 2"),
        ('<!DOCTYPE r SYSTEM "r.dtd">\n<r a="&nbsp;"/>', "uses the entity 'nbsp' at line 2"),
        ("<r>\n<a></r>", "line 2, column 6: mismatched tag"),
        ("<r><a/>", "not well-formed"),
        ("", "not well-formed"),
        (b"<r>caf\xe9</r>", "is not valid utf-8 at byte 6"),
        ('<?xml version="1.0" encoding="zlib"?><r/>', "unknown encoding 'zlib'"),
        ('<?xml version="1.0" encoding="utf-7"?><r>+2AA-</r>', "half of a surrogate pair"),
    ],
)
def test_a_bad_file_is_an_error_and_never_zero(project, content, said):
    code, out = ask(project, "xml_count:doc.xml://a", content)

    assert (code, said in out) == (1, True), out


def test_a_file_over_the_limit_is_refused_unread(project):
    with project.file("doc.xml").open("wb") as file:
        file.truncate(129 << 20)

    assert "over the limit of 128 MB" in project.run("xml:doc.xml:/*").out
    assert "not well-formed" in project.run("xml:doc.xml:/*", env={"SUPERTOOL_XML_MAX_MEGABYTES": "130"}).out


def test_single_bytes_that_declare_utf_16_are_utf_8(project):
    content = '<?xml version="1.0" encoding="utf-16"?><r a="caf\u00e9"/>'

    assert ask(project, "xml_attr:doc.xml:/r:a", content) == (0, "caf\u00e9")


def test_following_the_op_for_the_rest_never_nests_deeper(project):
    project.env["SUPERTOOL_XML_MAX_MATCHES"] = "2"

    later = ask(project, "xml:doc.xml:(//a)[position()>2]", f"<r>{'<a/>' * 9}</r>")[1]
    union = ask(project, "xml:doc.xml:(/r) | (//a)[position()>2]", f"<r>{'<a/>' * 9}</r>")[1]

    assert later.endswith("(2 of 7 matches) xml:::doc.xml:::(//a)[position()>4]")
    assert union.endswith(":::((/r) | (//a)[position()>2])[position()>2]")


def test_joins_and_long_axes_do_not_take_the_square_of_the_size(project):
    """Node by node, each would run into the op's own time limit."""
    rows = "".join(f'<a id="{number}"/><b ref="{2 * number}"/>' for number in range(20_000))
    project.file("doc.xml", f"<r>{rows}</r>")
    counts = [
        "//a[@id = //b/@ref]",
        "//b[@ref > //a/@id]",
        "//a[@id < sum(//a/@id) div count(//a)]",
        "//a/preceding::b",
        "//a/following-sibling::a",
        "//a[not(following-sibling::a)]",
        "//a/following::b[@ref][1]",
    ]
    xpath = "concat({})".format(", ' ', ".join(f"count({each})" for each in counts))

    assert answers(project, [f"xml:::doc.xml:::{xpath}"]) == ["10000 19999 10000 19999 19999 1 20000"]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_and_line_endings(project, newline):
    encodings = ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "shift_jis", "cp1251"]
    for encoding in encodings:
        project.file(encoding, f'<?xml version="1.0" encoding="{encoding}"?>{newline}<r a="\u0416"/>'.encode(encoding))

    assert answers(project, [f"xml:{name}:/r" for name in encodings]) == ["2:r @a=\u0416"] * len(encodings)


def test_depth_is_no_limit(project):
    content = "<a>" * 5000 + "x" + "</a>" * 5000

    assert ask(project, "xml:doc.xml:/a[count(.//a) = 4999]:full", content) == (0, f"1:{content}")


def test_a_query_that_would_take_for_ever_is_stopped(project):
    project.file("doc.xml", f"<r>{'<a/>' * 3000}</r>")

    result = project.run("xml:doc.xml://a[../a[../a[../a]]]", env={"SUPERTOOL_XML_TIMEOUT": "0.2"})

    assert (result.code, "timed out after 0.2s" in result.out) == (1, True)


def test_a_file_outside_the_project_is_refused(project):
    (project.home / "doc.xml").write_text("<r/>")

    assert "path escapes cwd" in project.run("xml:~/doc.xml:/r").out
