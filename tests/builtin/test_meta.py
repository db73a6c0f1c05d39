"""The ops about supertool itself: listings, help, init, doctor and gc."""

import json
import os
import time

import pytest


@pytest.fixture
def configured(project):
    project.config(
        {
            "ops": {
                "peek": {
                    "cmd": "true",
                    "safety": "read-only",
                    "description": "Peeks.",
                    "example": "peek",
                    "hint": True,
                },
                "ship": {"cmd": "true", "description": "Ships."},
                "hidden": {"cmd": "true", "status": 0},
            },
            "aliases": {"look": ["peek", "wc:{file}"], "all": ["peek", "ship"]},
            "builtin-ops": {"wc": {"status": ""}, "read-grep": {"form": "read", "syntax": "read:PATH:::grep=X"}},
        }
    )
    return project


def aged(project, name, days):
    path = project.file(f"../home/.cache/supertool/{name}", "12345")
    os.utime(path, (when := time.time() - days * 86_400, when))
    return path


def test_the_roster_marks_each_ops_safety(configured):
    names = configured.run("ops:roster").out.splitlines()[1].split()

    assert {"read", "edit*", "peek", "ship!", "look", "all!"} <= set(names)
    assert not {"hidden!", "wc", "read-grep!"} & set(names)
    assert configured.run("hidden", "wc:.supertool.json").code == 0


def test_each_listing_has_its_own_length(configured):
    plain, full, compact = (configured.run(op).out for op in ("ops", "ops:full", "ops-compact"))
    squeezed = configured.run("ops", env={"SUPERTOOL_MAX_OUTPUT": str(len(compact) + 200)}).out

    assert ("ship — Ships." in plain, "e.g." in plain, "read:PATH:::grep=X" in plain) == (True, False, True)
    assert "e.g. head:lib/cart.py:5" in full
    assert ("Peeks." in compact, "Ships." in compact) == (True, False)
    assert ("\nship\n" in squeezed, "signatures only" in squeezed) == (True, True)


def test_presets_that_are_off_lead_the_listing_only_without_a_config(project):
    without = project.run("ops").out.splitlines()
    project.config({})

    assert without[1].startswith("not loaded: ")
    assert project.run("ops").out.splitlines()[-1] == without[1]


def test_ops_with_a_name_points_to_help(project):
    result = project.run("ops:read", "help:around_line", "help:nothing")

    assert "help:read describes one op" in result.out
    assert "payload keys (around_line:@-, around_line:@FILE): path, line, n?" in result.out
    assert "unknown operation: nothing" in result.out


def test_the_introduction_has_no_header_and_can_be_replaced(project):
    default = project.run("introduction").out
    project.config({"introduction": "From the file.", "output-format": "Format."})

    assert default.startswith("supertool ")
    assert project.run("introduction", "output-format").out == "From the file.\nFormat.\n"
    assert project.run("output-format", env={"SUPERTOOL_OUTPUT_FORMAT": "From outside."}).out == "From outside.\n"


def test_init_previews_then_writes_and_never_overwrites(project):
    config = project.root / ".supertool.json"
    assert '"git"' not in project.run("init").out
    project.commit_all()

    preview = project.run("init")
    assert ('"git"' in preview.out, config.exists()) == (True, False)
    assert "counts from the next one" in project.run("init:write", "git-status").out
    assert "git" in json.loads(config.read_text())["presets"]
    config.write_text("{}")
    assert (project.run("init:write").code, config.read_text()) == (1, "{}")


def test_doctor_names_the_config_and_what_is_missing(project):
    config = project.config({"presets": ["absent"]})
    project.only_programs("git")
    project.file("a.py")

    result = project.run("doctor")

    assert result.code == 1
    for said in (f"config: {config}", "INCOMPLETE: preset 'absent'", "rg: not on PATH", "py-syntax"):
        assert said in result.out


def test_gc_deletes_only_stale_files_of_known_kinds_and_only_when_told(project):
    project.config({"gc": {"enabled": False, "retention_days": {"validators": 0, "out": 0.5, "undo": "soon"}}})
    stale = [aged(project, "read-elide/a", 2), aged(project, "out/a", 1), aged(project, "undo/a", 99)]
    kept = [aged(project, name, days) for name, days in {"read-elide/b": 0.5, "read-elide/c": -9}.items()]
    kept += [aged(project, name, 99) for name in ("validators/a", "read-elide/deeper/a", "other/a")]

    preview = project.run("gc").out
    assert "read-elide (1 day): 1 stale (5 bytes), 1 kept, 1 of unknown or future age kept" in preview
    assert all(path.exists() for path in stale)
    project.run("gc:run:out")
    assert [path.exists() for path in stale] == [True, False, True]
    assert "deleted 2 files, 10 bytes" in project.run("gc:run").out
    assert all(path.exists() for path in kept)


def test_the_sweep_runs_by_itself_at_most_once_an_interval(project):
    first = aged(project, "out/a", 99)
    project.run("version", env={"SUPERTOOL_GC_DISABLE": "1"})
    assert first.exists()

    project.run("version")
    second = aged(project, "out/b", 99)
    project.run("version")

    assert (first.exists(), second.exists()) == (False, True)
