"""Random documents and XPath expressions over a vocabulary, and a way to ask many questions in one call."""

import re
from dataclasses import dataclass
from itertools import count
from random import Random

from presets.xml.axes import AXES


@dataclass
class Vocabulary:
    elements: tuple = ("a", "b", "c", "div", "text")
    attributes: tuple = ("x", "y", "xml:lang")
    # No negative number: a substring of one is a lone minus sign, which libxml2 reads as 0 and XPath as NaN.
    values: tuple = ("0", "1", "2", "2.5", " 3 ", "", "ab", "b", "a b", "caf\u00e9")
    axes: tuple = tuple(axis for axis in AXES if axis != "attribute")


def document(chance: Random):
    """Each element starts on a line of its own, and has that line's number as its `line`."""
    words, lines = Vocabulary(), count(1)

    def element(depth):
        name, line = chance.choice(words.elements), next(lines)
        attributes = "".join(
            f' {key}="{chance.choice(words.values)}"' for key in words.attributes if chance.random() < 0.5
        )
        inside = "".join(child(depth) for _ in range(chance.randrange(5) if depth else 12) if depth < 3)
        return f'<{name} line="{line}"{attributes}\n>{inside}</{name}>'

    def child(depth):
        text = chance.choice(words.values)
        others = [text, text, f"<!--{text}.-->", f"<?pi {text}.?>", f"<![CDATA[{text}<]]>", "&amp;&#65;"]
        return element(depth + 1) if chance.random() < 0.6 else chance.choice(others)

    return element(0)


class Expressions:
    def __init__(self, chance: Random, words: Vocabulary):
        self.chance, self.pick, self.words = chance, chance.choice, words

    def nodes(self):
        path = f"//{self.pick([*self.words.elements, '*'])}{self._predicates(2)}"
        path += "".join(self.pick(["/", "/", "//"]) + self._step(1) for _ in range(self.pick([0, 0, 1, 1, 2])))
        path += self.pick(["", "", "", "", f"/{self._attribute()}"])
        return self.pick([path] * 6 + [f"({path})[{self._position()}]", f"{path} | /*/{self._step(1)}"])

    def _attribute(self):
        return f"@{self.pick([*self.words.attributes, '*'])}"

    def _step(self, depth):
        test = self.pick(
            [*self.words.elements, "*", "*", "*", "text()", "node()", "comment()", "processing-instruction()"]
        )
        axis = self.pick(["", f"{self.pick(self.words.axes)}::"])
        return self.pick([f"{axis}{test}{self._predicates(depth)}"] * 8 + ["."])

    def _predicates(self, depth):
        how_many = self.pick([0, 1, 1, 2]) if depth > 1 else self.pick([0, 0, depth])
        return "".join(
            f"[{self._test(depth) if self.chance.random() < 0.7 else self._position()}]" for _ in range(how_many)
        )

    def _position(self):
        return self.pick(["1", "2", "last()", "last() - 1", "position() < 3", "position() mod 2 = 0", "position() > 1"])

    def _relative(self, depth):
        elsewhere = f"{self.pick(['../', '../', '*/', '/*/*/'])}{self._attribute()}"
        return self.pick([self._attribute(), self._attribute(), self._step(depth - 1), ".", elsewhere])

    def _test(self, depth):
        sign = self.pick(["=", "=", "!=", "<", "<=", ">", ">="])
        shapes = [
            lambda: self._relative(depth),
            lambda: f"{self._relative(depth)} {sign} {self._value(depth)}",
            lambda: f"{self._value(depth)} {sign} {self._value(depth)}",
            lambda: f"{self.pick(['contains', 'starts-with'])}({self.string(depth)}, {self._literal()})",
            lambda: f"not({self._test(depth - 1)})",
            lambda: f"{self._test(depth - 1)} {self.pick(['and', 'or'])} {self._test(depth - 1)}",
        ]
        return self.pick(shapes if depth > 0 else shapes[:1])()

    def _value(self, depth):
        boolean = self.pick(["true()", "false()", f"boolean({self._attribute()})"])
        return self.pick([self._literal(), self.string(depth), self._number(depth), self._relative(depth), boolean])

    def _literal(self):
        return f"'{self.pick(self.words.values)}'"

    def string(self, depth):
        if depth <= 0:
            return self.pick([self._literal(), self._attribute(), "text()", "name()", "local-name(..)"])
        inner, literal = self.string(depth - 1), self._literal()
        calls = [
            f"concat({inner}, {literal})",
            f"normalize-space({inner})",
            f"substring({inner}, {self._number(depth - 1)}{self.pick(['', ', 2', ', 1.5'])})",
            f"substring-{self.pick(['before', 'after'])}({inner}, {literal})",
            f"translate({inner}, 'ab1a', 'X2')",
        ]
        return self.pick([inner, inner, *calls])

    def _number(self, depth):
        if depth <= 0:
            return self.pick(["0", "1", "2", "1.5", "-2", f"number({self._attribute()})", "count(*)", "sum(*/@x)"])
        inner, sign = self._number(depth - 1), self.pick(["+", "-", "*", "div", "mod"])
        rounded = f"{self.pick(['floor', 'ceiling', 'round'])}({inner})"
        length = f"string-length({self.string(depth - 1)})"
        return self.pick([inner, rounded, length, f"({inner} {sign} {self._number(depth - 1)})"])


def answers(project, ops, **settings):
    """The text under each op's header, all from one call."""
    sections = re.split(r"^--- xml.* ---\n", project.run(*ops, **settings).out, flags=re.MULTILINE)[1:]
    assert len(sections) == len(ops)
    return [section.removesuffix("\n") for section in sections]
