import random

import pytest

from _supertool import UNLIMITED, OpError
from presets._shared.render import clipped
from presets._shared.search import blocks, ripgrep, scan
from presets._shared.search.pattern import Pattern, parse_pattern, plain_text
from tests.shared.search_cases import CHARACTERS, compiled, expected_lines, random_file, random_patterns, text_lines


def hits_by_file(pattern, folder, names, **limits):
    events = scan.scan(pattern, f"{folder}/", names, scan.Limits(**limits))
    return {name: detail[1] for name, kind, detail in events if kind == scan.MATCHED}


def test_shortcuts_never_change_which_lines_match(tmp_path):
    rng = random.Random(2)
    files = {str(number): random_file(rng, 12) for number in range(25)}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    lines = {name: text_lines(data) for name, data in files.items()}

    for source in random_patterns(rng, 600):
        found = hits_by_file(Pattern(source), tmp_path, files)

        expected = {name: numbers for name in files if (numbers := expected_lines(source, lines[name]))}
        assert {name: [hit[0] for hit in hits] for name, hits in found.items()} == expected, source


def test_text_in_any_case_matches_the_lines_that_its_regex_does(tmp_path):
    rng = random.Random(5)
    files = {str(number): random_file(rng, 12) for number in range(25)}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)

    for _ in range(300):
        texts = ("".join(rng.choices([*"aBiIkKsS_ 1", r"\."], k=rng.randint(1, 3))) for _ in range(rng.randint(1, 2)))
        pattern = parse_pattern("(?i)" + "|".join(texts))

        assert pattern.any_case
        assert hits_by_file(pattern, tmp_path, files, width=5, keep=200) == hits_by_file(
            Pattern(pattern.source), tmp_path, files, width=5, keep=200
        )


def test_a_parsed_pattern_means_what_its_regex_means():
    rng = random.Random(3)
    samples = ["".join(rng.choices("ab.|\\([ ", k=rng.randint(0, 4))) for _ in range(60)]
    as_texts = 0
    for _ in range(3000):
        typed = "".join(rng.choices("aabb.|\\\\()[]* ", k=rng.randint(1, 6)))
        try:
            pattern = parse_pattern(typed)
        except OpError:
            continue
        assert pattern.source == typed or pattern.notes, typed
        search = compiled(pattern.source).search
        as_texts += bool(pattern.texts)
        for sample in samples if pattern.texts else ():
            assert any(text in sample for text in pattern.texts) == bool(search(sample)), (typed, sample)
    assert as_texts > 500


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_chunk_edges_cut_no_character_line_or_match(tmp_path, monkeypatch, encoding):
    rng = random.Random(4)
    monkeypatch.setattr(blocks, "WHOLE_FILE_BYTES", 0)
    for _ in range(150):
        monkeypatch.setattr(blocks, "CHUNK_BYTES", rng.randint(4, 30))
        monkeypatch.setattr(scan, "_PROBE_BYTES", rng.randint(4, 30))
        text = "".join(rng.choices([*CHARACTERS, "\n", "\r", "\r\n"], k=300)) + "ab" * rng.randint(0, 40)
        (tmp_path / "f").write_bytes(text.encode(encoding))
        lines, width = text_lines(text.encode(encoding)), rng.choice([6, 20, UNLIMITED])
        needle = (rng.choice(lines) or "a")[-rng.randint(1, 5) :]

        for pattern in (
            plain_text(needle),
            plain_text(needle, "ab"),
            Pattern(r"(?i)sk|^\w+$"),
            parse_pattern("(?i)Sk|i"),
        ):
            found = hits_by_file(pattern, tmp_path, ["f"], width=width).get("f", [])
            assert [hit[0] for hit in found] == expected_lines(pattern.source, lines)
        shown = [(at, clipped(line, width, line.find(needle)), len(line) > width) for at, line in enumerate(lines, 1)]
        holding = [hit for hit, line in zip(shown, lines) if needle in line]
        assert hits_by_file(plain_text(needle), tmp_path, ["f"], width=width).get("f", []) == holding
        every = blocks.read_lines(str(tmp_path / "f"), range(len(lines) + 5), width)
        assert every == {at: (clipped(line, width), len(line) > width) for at, line in enumerate(lines, 1)}


def test_limits_keep_a_window_and_stop_past_the_ceiling(tmp_path):
    (tmp_path / "f").write_text("hit\n" * 50)

    events = list(scan.scan(plain_text("hit"), f"{tmp_path}/", ["f", "f"], scan.Limits(keep=2, ceiling=5, first=10)))

    assert events[1:] == [("f", scan.MATCHED, (6, [(10, "hit", False), (11, "hit", False)]))]


def test_each_folder_falls_to_one_ripgrep_process():
    rng = random.Random(6)

    def in_walk_order(folder):
        below = [in_walk_order(f"{folder}{name}/") for name in "abcde" if rng.random() < 0.7 - folder.count("/") / 8]
        return [folder] * (rng.random() < 0.7) + [each for subtree in below for each in subtree]

    shared = 0
    for _ in range(100):
        folders = in_walk_order("")
        singly, subtrees = ripgrep._split(folders, rng.randint(1, 4))

        assert all(singly.count(each) + sum(map(each.startswith, subtrees)) == 1 for each in folders)
        shared += len(subtrees) > 1
    assert shared > 30
