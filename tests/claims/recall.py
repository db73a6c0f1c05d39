"""How much `claims` finds of what is broken on purpose: python3 -m tests.claims.recall CLONE...

It changes each clone's files and puts them back, so give it scratch clones. Each miss is printed with its reason and
its line, since a name in backticks may mean the reader's own file, and then the miss is right.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from presets.claims.references import PathUse, find_references

TOOL = Path(__file__).parents[2] / "supertool.py"
PER_KIND = 3
LEFT_OUT = re.compile(r"(^|/)(tests?|testdata|fixtures|__tests__|playground|zh|vendor|third_party)/")


def citations(top):
    """Each reference that plainly names a file of the clone, by the ways to break it."""
    tracked = set(subprocess.check_output(["git", "ls-files", "-z"], cwd=top, text=True).split("\0"))
    kinds = {"delete a linked file": [], "delete a file named in backticks": [], "misspell a link": []}
    kinds["misspell an anchor"] = []
    for document in sorted(name for name in tracked if name.endswith((".md", ".mdx")) and not LEFT_OUT.search(name)):
        if (top / document).is_symlink() or not (top / document).is_file():
            continue
        for use in find_references((top / document).read_text(errors="replace")).references:
            if not isinstance(use, PathUse):
                continue
            beside = os.path.normpath(os.path.join(os.path.dirname(document), use.path)) if use.path else document
            places = [beside, f"{beside}.md", f"{beside}.mdx"] if use.link else [use.path, beside]
            if not (target := next((place for place in places if place in tracked and (top / place).is_file()), "")):
                continue
            if use.link and use.anchor and target.endswith((".md", ".mdx")):
                kinds["misspell an anchor"].append((document, use, target))
            if target != document:
                for kind in ("delete a linked file", "misspell a link") if use.link else [*kinds][1:2]:
                    kinds[kind].append((document, use, target))
    return kinds


def verdict_on(top, kind, document, use, target, home):
    changed = top / (target if kind.startswith("delete") else document)
    moved, cited = changed.rename(top / ".recall"), use.text
    try:
        if kind.startswith("misspell"):
            cited = f"{use.text}zq" if "anchor" in kind else re.sub(r"([^/#]+)(#.*)?$", r"zq\g<0>", use.text, count=1)
            lines = moved.read_text(errors="replace").split("\n")
            lines[use.line - 1] = re.sub(rf"(?<=[( <]){re.escape(use.text)}", lambda _: cited, lines[use.line - 1])
            changed.write_text("\n".join(lines))
        env = {"PATH": os.environ["PATH"], "HOME": home, "SUPERTOOL_MAX_OUTPUT": "0"}
        ran = subprocess.run([sys.executable, TOOL, f"claims:{document}"], cwd=top, env=env, capture_output=True)
    finally:
        moved.replace(changed)
    row = re.search(rf"\n{use.line}: ([^:]+: {re.escape(cited)}: .*)", ran.stdout.decode(errors="replace"))
    return row[1] if row else f"holds: {cited}"


def main(clones):
    planted, found = Counter(), Counter()
    with tempfile.TemporaryDirectory() as home:
        for top in map(Path, clones):
            (top / ".supertool.json").write_text('{"presets": ["claims"]}')
            for kind, uses in citations(top).items():
                for document, use, target in random.Random(0).sample(uses, min(PER_KIND, len(uses))):
                    planted[kind] += 1
                    if (verdict := verdict_on(top, kind, document, use, target, home)).startswith("contradicted"):
                        found[kind] += 1
                    else:
                        line = (top / document).read_text(errors="replace").split("\n")[use.line - 1]
                        print(f"missed: {kind}: {top.name}/{document}:{use.line}: {verdict}\n    {line[:200]}")
    for kind, count in planted.items():
        print(f"{kind}: {found[kind]} of {count}")


if __name__ == "__main__":
    main(sys.argv[1:])
