"""Whether a path or a definition is a test, by the conventions of the common languages."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from presets._shared.code.symbols.model import Symbol

_FOLDERS = frozenset({"test", "tests", "Tests", "__tests__", "spec", "testdata"})
# .NET and Swift keep tests in a project of their own: Shop.Tests, ShopUnitTests.
_IN_TEST_PROJECTS = (".cs", ".fs", ".swift")
_STEMS = ("test", "tests", "conftest")
_ENDINGS = ("_test", "-test", ".test", "_spec", ".spec", "Test", "Tests")
_TEST_ATTRIBUTES = ("test", "rstest", "test_case")
_ONLY_IN_TESTS = ("cfg(test)", "cfg(all(test")


def is_test_path(path: str) -> bool:
    *folders, name = path.replace("\\", "/").split("/")
    stem = name.rpartition(".")[0]
    if name.startswith("test_") or stem in _STEMS or stem.endswith(_ENDINGS):
        return True
    if name.endswith(_IN_TEST_PROJECTS) and any(folder.endswith(("Tests", ".Test")) for folder in folders):
        return True
    return not _FOLDERS.isdisjoint(folders)


def has_test_attribute(symbol: Symbol, lines: Sequence[str]) -> bool:
    """Rust's `#[test]`, `#[tokio::test]`, `#[rstest]` and `#[cfg(test)]`, and PHP's `#[Test]`."""
    for line in lines[symbol.head - 1 : symbol.start]:
        for attribute in line.partition("//")[0].replace(" ", "").lower().split("#[")[1:]:
            name = attribute.partition("]")[0].partition("(")[0].replace("\\", ":").rpartition(":")[2]
            if name in _TEST_ATTRIBUTES or name.endswith("_test") or attribute.startswith(_ONLY_IN_TESTS):
                return True
    return False


def is_rust_test(symbol: Symbol | None, lines: Sequence[str]) -> bool:
    """Rust's unit tests share a file with the code that they test."""
    while symbol and not has_test_attribute(symbol, lines):
        symbol = symbol.parent
    return symbol is not None
