"""What `doctor` says of the checks."""

from tests.builtin.checks.support import runs, validator


def test_each_entry_says_whether_it_can_run(project):
    validator(project, match="*.txt", config={"formatters": {"tidy": "absent {file}"}})
    project.file("a.py")
    project.file("a.txt")

    result = project.run("doctor")

    for line in (
        "py-syntax : ready, 1 file",
        "lint : ready, 1 file",
        "tidy (formatter) : cannot run (absent is not installed)",
    ):
        assert line in result.out
    assert "rb-syntax" not in result.out and runs(project) == 0


def test_a_probe_passes_the_cache_by(project):
    validator(project, match="*.txt")
    project.file("a.txt", "BAD\n")
    project.run("validate:a.txt")

    assert "lint : 1 err on a.txt" in project.run("doctor:probe").out
    assert runs(project) == 2
