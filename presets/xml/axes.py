"""XPath's axes. Each gives its nodes nearest first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, takewhile

from presets.xml.document import ROOT, Document


def _siblings_from(document: Document, node: int, stop: int) -> Iterator[int]:
    ends = document.ends
    while node < stop:
        yield node
        node = ends[node]


def _ancestors(document: Document, node: int) -> Iterator[int]:
    while node != ROOT:
        node = document.parents[node]
        yield node


def _following_siblings(document: Document, node: int) -> Iterator[int]:
    return _siblings_from(document, document.end(node), document.ends[document.parents[node]])


def _preceding_siblings(document: Document, node: int) -> Iterator[int]:
    parent = document.parents[node]
    while parent + 1 < node < document.size:
        node -= 1
        while document.parents[node] != parent:
            node = document.parents[node]
        yield node


def _following(document: Document, node: int) -> range:
    return range(document.parents[node] + 1 if document.is_attribute(node) else document.ends[node], document.size)


def _in_tree(document: Document, node: int) -> int:
    return document.parents[node] if document.is_attribute(node) else node


def _preceding(document: Document, node: int) -> Iterator[int]:
    start = _in_tree(document, node)
    return (earlier for earlier in range(start - 1, ROOT, -1) if document.ends[earlier] <= start)


AXES: dict[str, Callable[[Document, int], Iterable[int]]] = {
    "child": lambda document, node: _siblings_from(document, node + 1, document.end(node)),
    "descendant": lambda document, node: range(node + 1, document.end(node)),
    "descendant-or-self": lambda document, node: range(node, document.end(node)),
    "self": lambda document, node: (node,),
    "parent": lambda document, node: () if node == ROOT else (document.parents[node],),
    "ancestor": _ancestors,
    "ancestor-or-self": lambda document, node: chain((node,), _ancestors(document, node)),
    "following-sibling": _following_siblings,
    "preceding-sibling": _preceding_siblings,
    "following": _following,
    "preceding": _preceding,
    "attribute": Document.attribute_nodes,
}


def from_any(document: Document, axis: str, nodes: list[int]) -> Iterable[int]:
    """What the axis reaches from any of these nodes, in any order. No stretch is walked twice."""
    walk = AXES[axis]
    if axis.startswith("ancestor") or axis.endswith("-sibling"):
        seen: set[int] = set()
        for node in nodes:
            seen.update(takewhile(lambda found: found not in seen, walk(document, node)))
        return seen
    if axis == "following":
        return max((_following(document, node) for node in nodes), key=len, default=())
    if axis == "preceding":
        return _preceding(document, max((_in_tree(document, node) for node in nodes), default=ROOT))
    starts = outermost(document, nodes) if axis.startswith("descendant") else nodes
    return chain.from_iterable(walk(document, node) for node in starts)


def outermost(document: Document, nodes: list[int]) -> Iterator[int]:
    """The nodes that lie inside none of the others."""
    reach = 0
    for node in nodes:
        if document.is_attribute(node):
            yield node
        elif node >= reach:
            reach = document.ends[node]
            yield node
