"""Turns the output of a test run or a build into its few causes, each with the project's code at that place.

Start at `report.Report`, which words the answer. Behind it, `log` cleans the lines, `analysis` hands them to the
readers in `formats`, `causes` groups the failures of `model`, and `excerpts` picks the source to show. Output that no
runner wrote is left to `errors`. Of a CI job's log, `steps` picks the parts to read.
"""
