"""CPU time at ten times a large input, against the time at that input: about 10 if the work is linear, or less."""

import shutil

from tests.bench.bench_edit import MODULE, NEW, OLD
from tests.bench.harness import Row

# Linear, with room for noise and for caches that the larger input outgrows.
MOST_GROWTH = 15
MOST_MEGABYTES = 512


def _files(bench, name, count):
    folder = bench.folder(f"scale-{name}-{count}")
    names = [f"steps_{number}.txt" for number in range(count)]

    def reset():
        for each in names:
            (folder / each).write_text(MODULE)

    reset()
    return folder, names, reset


def reads(bench, times):
    folder, names, _ = _files(bench, "read", 70 * times)
    return bench.supertool(*(f"read:{name}:full" for name in names), cwd=folder)


def search(bench, times):
    return bench.supertool(r"grep:py_scanstring\(\w+:.", cwd=bench.stdlib(times))


def cold_map(bench, times):
    cache = bench.scratch / "scale-cache"
    settings = {"env": {"XDG_CACHE_HOME": str(cache)}, "before": lambda: shutil.rmtree(cache, ignore_errors=True)}
    return bench.supertool("map:.", cwd=bench.stdlib(times), **settings)


def sym(bench, times):
    return bench.supertool("sym:urlparse", cwd=bench.stdlib(times))


def patch(bench, times):
    folder, names, reset = _files(bench, "patch", 500 * times)
    blocks = "".join(f"{name}\n<<<<<<< SEARCH\n{OLD}\n=======\n{NEW}\n>>>>>>> REPLACE\n" for name in names)
    return bench.supertool("patch:@-", cwd=folder, stdin=blocks.encode(), before=reset)


def edit(bench, times):
    file = bench.folder(f"scale-edit-{times}") / "steps.py"
    text = MODULE * 10 * times + "LAST = 1\n"
    return bench.supertool(
        "edit:::LAST = 1:::LAST = 2:::steps.py", cwd=file.parent, before=lambda: file.write_text(text)
    )


def digest(bench, times):
    log = "".join(f"compiling unit {number} of the project with the usual flags\n" for number in range(100_000 * times))
    return bench.supertool("digest", cwd=bench.scratch, stdin=f"{log}a.c:1:1: error: no such type\n".encode())


def xml(bench, times):
    file = bench.folder(f"scale-xml-{times}") / "junit.xml"
    cases = (f'<testcase name="t{n}">{"<failure/>" * (n % 100 == 0)}</testcase>' for n in range(20_000 * times))
    file.write_text(f"<testsuite>{''.join(cases)}</testsuite>")
    (file.parent / ".supertool.json").write_text('{"presets": ["xml"]}')
    return bench.supertool("xml_count:junit.xml://testcase[failure]", cwd=file.parent)


CASES = {
    "700 reads in a call": reads,
    "A regex over ten standard libraries": search,
    "A cold map of the same": cold_map,
    "sym in the same": sym,
    "A patch of 5,000 files": patch,
    "A checked edit of 30,000 lines": edit,
    "digest of a million lines": digest,
    "An XPath over 200,000 elements": xml,
}


def measure(bench):
    for case, command in CASES.items():
        tenth, whole = command(bench, 1), command(bench, 10)
        small, large = bench.race(tenth, whole, rounds=2)
        yield Row(f"{case}, CPU", large.cpu / small.cpu, MOST_GROWTH, "x a tenth")
        if whole.before:
            whole.before()
        yield Row(f"{case}, memory", bench.peak_megabytes(whole), MOST_MEGABYTES, "MB")
