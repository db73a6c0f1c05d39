"""Seeded properties of what reads GitHub's replies."""

import json
import random

import pytest

from presets._shared.forge.github.boards import issue_row
from presets._shared.forge.github.graph import data_of
from presets._shared.forge.github.pulls import branches_text, parse_pull
from presets._shared.forge.github.rollup import first_page
from presets._shared.forge.github.runs import parse_job, parse_run
from presets._shared.forge.replies import Response, reading
from presets._shared.render import Unknown
from presets.github.issues import row_text
from presets.github.run import origin_text, steps_text
from tests.github import world

FAILED = world.job("unit", "failure")
ODD_VALUES = [None, "", "odd", 7, 1.5, float("inf"), True, [], [None], {}, {"id": None}]


def connection(*nodes):
    return {"totalCount": len(nodes), "nodes": list(nodes)}


def legs_text(rollup):
    if isinstance(rollup, Unknown):
        return str(rollup)
    assert not rollup.as_listed.all_passed
    return " ".join(f"{leg} {leg.detail.strip()}" for leg in rollup.as_listed.legs)


ISSUE = {"number": 3, "title": "t", "state": "OPEN", "author": world.user(), "authorAssociation": "NONE"}
ISSUE |= {"createdAt": world.ago(days=2), "lastEditedAt": None, "milestone": {"title": "m"}}
ISSUE |= {"labels": connection({"name": "bug"}), "assignees": connection(), "newest": connection(world.comment("c"))}
ROLLUP = {"statusCheckRollup": {"contexts": connection(world.leg(FAILED), world.status("other", "FAILURE"))}}
# A sound reply, its parser, and the wording that follows outside `reading`.
READERS = {
    "pull": (world.pull(), parse_pull, branches_text),
    "issue": (ISSUE, issue_row, row_text),
    "job": (FAILED, parse_job, lambda job: f"{job.leg} {steps_text(job)}"),
    "run": (world.run("failure"), parse_run, lambda run: f"{run.leg} {origin_text(run)}"),
    "rollup": (ROLLUP, first_page, legs_text),
}


def damaged(value, chance):
    """With one value, at any depth, replaced or left out."""
    if not value or not isinstance(value, (dict, list)) or chance.random() < 0.1:
        return chance.choice(ODD_VALUES)
    copy = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = damaged(value[key], chance)
    if chance.random() < 0.05:
        del copy[key]
    return copy


@pytest.mark.parametrize("kind", READERS)
def test_a_damaged_reply_is_unknown_or_worded_but_never_a_crash_or_a_null_shown_as_text(kind):
    (sound, parse, word), chance, unknowns = READERS[kind], random.Random(1), 0

    def told(data):
        read = reading(data_of(Response(200, {}, json.dumps({"data": data}).encode())), parse)
        return str(read) if isinstance(read, Unknown) else word(read)

    assert "UNKNOWN" not in told(sound)
    for _ in range(1000):
        text = told(damaged(sound, chance))
        unknowns += "UNKNOWN" in text
        assert "UNKNOWN" in text or "None" not in text
    assert unknowns
