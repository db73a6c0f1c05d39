"""The vim op through the command line."""

import os

import pytest

CART = "RATE = 0.2\n\ndef total(net, tax):\n    if net:\n        return net * RATE\n    return 0\n"
ABC = "a1\nb2\nc3\n"
SHELL = {"SUPERTOOL_ALLOW_VIM_SHELL": "1"}


def edited(project, before, script, **options):
    file = project.file("f.txt", before)
    result = project.run(f"vim:::f.txt:::{script}", **options)
    assert (result.code, result.err) == (0, ""), result.out
    return file.read_bytes()


def refusal(project, script, before=ABC, **options):
    file = project.file("f.txt", before)
    result = project.run(f"vim:::f.txt:::{script}", **options)
    assert (result.code, file.read_bytes()) == (1, before.encode()), result.out
    assert "0 writes, 1 skipped" in result.out
    return result.out


def test_the_receipt_shows_the_lines_as_they_now_stand(project):
    cart = project.file("cart.py", CART)

    result = project.run(r"vim:::cart.py:::/^RATE\eoCAP = 90\e:%s/net/amount/g")

    assert cart.read_text() == CART.replace("net", "amount").replace("\n\n", "\nCAP = 90\n\n")
    assert result.code == 0
    assert "2→CAP = 90" in result.out
    assert "[result] 1 op run, 1 write" in result.out


EDITS = [
    (ABC, "2Gdd", "a1\nc3\n"),
    (ABC, "jdG", "a1\n"),
    (ABC, "dG", ""),
    ("", "ihi", "hi\n"),
    (ABC, r":$\eA!\e:1\eI#", "#a1\nb2\nc3!\n"),
    (ABC, "Aa;{b}\n:c\x1bjx", "a1a;{b}\n:c\nb\nc3\n"),
    (ABC, r"i\t\n\\n\\e\d", "\t\n\\n\\e\\da1\nb2\nc3\n"),
    (ABC, "dd\\e\\e\n", "b2\nc3\n"),
    ("  a\n", r"ob\nc\eggOz", "  z\n  a\n  b\nc\n"),
    ("  a\n", r"o\e", "  a\n\n"),
    ("x src/lib y\n", r"/src/lib\eciwtop", "x top/lib y\n"),
    ("a a a a\n", r"$?a\enrb", "a b a a\n"),
    ("one two three four\n", "dw.", "three four\n"),
    ("one two three\n", r"wcw2\eeD", "one 2 thre\n"),
    ('f(a, "b)", g(c)) z\n', "d%", " z\n"),
    ('say "a \\" b" ok\n', 'ci"x', 'say "x" ok\n'),
    ("f {\n  a\n  b\n}\n", "jdi{", "f {\n}\n"),
    ("a\nb\n\nc\n", "dap", "c\n"),
    ("a,b,c,d\n", "f,;dt,x", "a,bd\n"),
    (ABC, "yyG2p", ABC + "a1\na1\n"),
    (ABC, "xp", "1a\nb2\nc3\n"),
    ("a.\n   b\n)\n", "3J", "a. b)\n"),
    (ABC, "ddxu", "b2\nc3\n"),
    (ABC, r"x:%s/\d//\eu", "1\nb2\nc3\n"),
    (ABC, "2>>", "    a1\n    b2\nc3\n"),
    ("a\n  b\n", ">G", "  a\n    b\n"),
    ("a\n\tb\n\t\tc\n", r">>:3<", "\ta\n\tb\n\tc\n"),
    ("/*\n * a\n */\nb\n", "G>>", "/*\n * a\n */\n    b\n"),
    (ABC, r":%s/(\w)(\d)/\2&\1\0", "1&aa1\n2&bb2\n3&cc3\n"),
    (ABC, r":2s/(?P<letter>B)/\g<letter>\n/i", "a1\nb\n2\nc3\n"),
    ("a/b/c\n", ":s/[^/]*$/z/", "a/b/z\n"),
    ("a/b\n", r":s#/#\##", "a#b\n"),
    ("ab\n", ":s/.*/x/g", "x\n"),
    (ABC, r":%s/\n/,/", "a1,b2,c3,\n"),
    (ABC, r":%s/c3\n//", "a1\nb2\n\n"),
    ("go()\ngo\n", ":%s/go()/run()/", "run()\ngo\n"),
    ("f(a*b)\n", ":s/f(a*b)/x/", "x\n"),
    ("f(12\n", r":s/f(\d+/x/", "x\n"),
    (ABC, ":.,/b/d", "c3\n"),
    (ABC, ":/b/;+1d", "a1\n"),
    (ABC, ":g/[ac]/d", "b2\n"),
    (ABC, ":v/b/d", "b2\n"),
    (ABC, ":g/^/m0", "c3\nb2\na1\n"),
    (ABC, r":g/[ab]/s//x/\e:$t0", "c3\nx1\nx2\nc3\n"),
    (ABC, r":2,3norm A;\eggx", "1\nb2;\nc3;\n"),
    (ABC, r":1a\n  x\ny\n.\e:wq", "a1\n  x\ny\nb2\nc3\n"),
    (ABC, ":0a\nx\n.\n", "x\n" + ABC),
]


def test_each_verb_makes_its_edit(project):
    files = [project.file(f"{index}.txt", before) for index, (before, _, _) in enumerate(EDITS)]

    result = project.run(*(f"vim:::{index}.txt:::{script}" for index, (_, script, _) in enumerate(EDITS)))

    assert [(before, script, file.read_text()) for (before, script, _), file in zip(EDITS, files)] == EDITS
    assert result.code == 0


@pytest.mark.parametrize(
    ("before", "script", "after"),
    [
        pytest.param(b"a\r\nb\r\n", r"ox\ny\eG$rc", b"a\r\nx\r\ny\r\nc\r\n", id="crlf"),
        pytest.param(b"a\r\nb\r\n", ":%s/$/;/", b"a;\r\nb;\r\n", id="$ stands before crlf"),
        pytest.param(b"a\rb\r", "2Gox", b"a\rb\rx\r", id="cr"),
        pytest.param(b"a\r\nb\nc\r\n", r"ox\ejoy", b"a\r\nx\r\nb\ny\nc\r\n", id="mixed"),
        pytest.param(b"a\r\nb\nc\n", "ddp", b"b\na\r\nc\n", id="a moved line keeps its ending"),
        pytest.param(b"a\r\nb", "Goc", b"a\r\nb\r\nc", id="no final newline"),
        pytest.param(b"\xef\xbb\xbfa\n", "i#", b"\xef\xbb\xbf#a\n", id="bom"),
        pytest.param(b"caf\xe9\n", "Aé", b"caf\xe9\xe9\n", id="latin-1"),
        pytest.param(b"\xc3\xa9\xc3\xa9 \xff\nb\n", "jrc", b"\xc3\xa9\xc3\xa9 \xff\nc\n", id="damaged utf-8"),
        pytest.param("\ufeffa\r\n".encode("utf-16-le"), "ob", "\ufeffa\r\nb\r\n".encode("utf-16-le"), id="utf-16"),
        pytest.param(b"a\x0cb\xe2\x80\xa8c\nd\n", "2Gdd", b"a\x0cb\xe2\x80\xa8c\n", id="other breaks are text"),
    ],
)
def test_bytes_outside_the_edit_survive(project, before, script, after):
    assert edited(project, before, script) == after


@pytest.mark.parametrize(
    ("script", "said"),
    [
        (r"dd/nope\ex", r"pattern not found: nope (script character 3, at '/nope\ex')"),
        (":s/c/x/", "it matches line 3"),
        (r":%s/\(a\)/x/", "patterns are Python's"),
        (":v/nope/d", "pattern not found"),
        (":g/a/s/b/x/", "not found in the selected lines"),
        (":%s/a[/x/", "bad pattern"),
        (r":s/a/\1/", r"no group \1"),
        (r":s/a/\U/", r"unknown escape \U"),
        (":s/a/b/c", "unknown :s flag 'c'"),
        (":1d\n:2d", r"\e ends an ex command"),
        ("9Gdd", "there is no line 9: the last is 3"),
        (":3,1d", "runs backwards"),
        ("xGjx", "no line below line 3"),
        ("xfz", "'z' not found after the cursor in line 1"),
        (":%norm xfz", "'z' not found"),
        ("di(", "there is no i( at line 1"),
        ("xQ", "unknown verb 'Q' (script character 2"),
        ("xgU", "unknown verb 'gU'"),
        ("Vjd", "no visual mode"),
        ("j dd", "no separators"),
        ("xd", "d needs a motion"),
        ("dit", "unknown text object"),
        (":sort", "unknown ex command ':sort'"),
        (":w other.txt", "no file name"),
        ("p", "nothing to put"),
        ("xuu", "the undo op"),
        ("xu", "left f.txt as it was"),
        (r"\e", "the script is empty"),
        ("9" * 5000 + "x", "above the limit"),
        ("9999d9999d", "above the limit"),
        ("9999999ia long word", "limit of 32 MB"),
        ("yG" + "99pggyG" * 9, "limit of 32 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause_and_writes_nothing(project, script, said):
    assert said in refusal(project, script)


def test_a_runaway_pattern_is_stopped_and_the_next_op_runs(project):
    file = project.file("f.txt", "a" * 60 + "!\n")

    result = project.run("vim:::f.txt:::x/(a+)+$", "vim:::f.txt:::$x", env={"SUPERTOOL_VIM_TIMEOUT": "1"})

    assert "the script timed out after 1s" in result.out
    assert (result.code, file.read_text()) == (1, "a" * 60 + "\n")


def test_what_was_not_done_as_typed_is_disclosed(project):
    file = project.file("f.txt", "f(a)=1\nb\nc=3\n")

    result = project.run(r"vim:::f.txt::::%norm f=D\e:%s/f(\w)/g/")

    assert file.read_text() == "g\nb\nc\n"
    assert ":norm stopped early on 1 of 3 lines" in result.out
    assert r"the parentheses in f(\w) were taken as text" in result.out


def test_the_d_flag_previews_the_whole_script(project):
    file = project.file("f.txt", ABC)

    result = project.run(r"vim:::f.txt:::dd:%s/c/x/gd")

    assert (result.code, file.read_text()) == (0, ABC)
    assert "-     1→a1\n-     3→c3\n+     2→x3\n" in result.out


def test_broken_syntax_is_rolled_back(project):
    cart = project.file("cart.py", CART)

    result = project.run("vim:::cart.py:::3G$x")

    assert (result.code, cart.read_text()) == (1, CART)
    assert "[rolled back]" in result.out


def test_a_payload_carries_the_script(project):
    file = project.file("f.txt", ABC)

    result = project.run("vim:@-", stdin="path = 'f.txt'\nscript = '''\n/b\\eC:::\nx\\e\n'''\n")

    assert (result.code, file.read_text()) == (0, "a1\n:::\nx\nc3\n")


def test_a_script_past_the_size_limit_is_refused(project):
    project.file("f.txt", ABC)

    result = project.run("vim:@-", stdin={"path": "f.txt", "script": "i" + "x" * 1_000_000})

    assert result.code == 1
    assert "limit of 1,000,000 characters" in result.out


def test_read_inserts_a_file_or_stdin_in_the_targets_own_endings(project):
    project.file("my part.txt", b"caf\xe9\nx")

    after = edited(project, b"a\r\n", r":0r my part.txt\e:$r -", stdin="piped\n")

    assert after == "café\r\nx\r\na\r\npiped\r\n".encode()


def test_read_stays_inside_the_boundary(project):
    (project.home / "secret").write_text("key\n")

    assert "path escapes cwd" in refusal(project, ":g/a/r ../home/secret")
    assert "not found: absent" in refusal(project, ":r absent")
    assert "no text on stdin" in refusal(project, ":r -")


@pytest.mark.parametrize("script", [":!touch ran", ":%!touch ran", ":r !touch ran", ":r!touch ran"])
def test_shell_verbs_are_off_by_default(project, script):
    assert "SUPERTOOL_ALLOW_VIM_SHELL=1" in refusal(project, script)
    assert not (project.root / "ran").exists()


def test_only_the_exact_opt_in_counts(project):
    project.config({"allow_vim_shell": "yes"})
    assert "shell commands are off" in refusal(project, ":%!sort -r")

    project.config({"allow_vim_shell": True})
    assert "shell commands are off" in refusal(project, ":%!sort -r", env={"SUPERTOOL_ALLOW_VIM_SHELL": "0"})
    assert edited(project, ABC, ":%!sort -r") == b"c3\nb2\na1\n"


def test_each_shell_command_runs_once_on_the_text_as_edited(project):
    script = r"x:1,2!tr 1b 9B; echo >>runs\e:$r !echo end; echo >>runs"

    assert edited(project, b"a1\r\nb2\r\nc3\r\n", script, env=SHELL) == b"9\r\nB2\r\nc3\r\nend\r\n"
    assert (project.root / "runs").read_text() == "\n\n"


def test_a_bare_shell_command_shows_its_output(project):
    project.file("f.txt", ABC)

    result = project.run("vim:::f.txt::::!wc -l <f.txt", env=SHELL)

    assert result.code == 0
    assert "printed:\n3\n" in result.out.replace(" ", "")


def test_a_failed_filter_writes_nothing(project):
    assert "exit 3: no" in refusal(project, "x:%!echo no >&2; exit 3", env=SHELL)
    assert "timed out" in refusal(project, ":%!sleep 60", env=SHELL | {"SUPERTOOL_VIM_SHELL_TIMEOUT": "0.2"})


def test_a_shell_command_that_rewrites_the_file_is_neither_overwritten_nor_repeated(project):
    file = project.file("f.txt", ABC)

    result = project.run("vim:::f.txt:::x:!echo d4 >>f.txt", env=SHELL)

    assert (result.code, file.read_text()) == (1, ABC + "d4\n")
    assert "changed on disk" in result.out


def test_it_works_where_there_is_no_fork(project):
    site = project.file("site/sitecustomize.py", "import os\ndel os.fork\n").parent
    without_fork = {"PYTHONPATH": os.fspath(site)}

    assert edited(project, ABC, r":g/[ab]/norm x\e:%!sort -r", env=without_fork | SHELL) == b"c3\n2\n1\n"
    assert "script character 2" in refusal(project, "x/nope", env=without_fork)
