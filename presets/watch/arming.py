"""Starts a slot's poller: because someone asked, or to heal it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from _supertool import Context, OpError, plural
from presets._shared.watch_place import Place
from presets.watch.files import Turn
from presets.watch.slot import ARMED, CAPPED, RESPAWN_CAP, Record, Slot, records_in


class Armed(NamedTuple):
    """`healed` says that the slot had lost a poller. `why` is the reason that it has none now."""

    outcome: Literal["alive", "spawned", "failed", "capped"]
    record: Record
    pid: int = 0
    healed: bool = False
    why: str = ""

    @property
    def is_covered(self) -> bool:
        return self.outcome in ("alive", "spawned")


def arm(ctx: Context, place: Place, wanted: Record) -> Armed:
    """For `watch`: the slot's deaths are forgiven."""
    slot = Slot.of(place, wanted)
    with Turn(place):
        record = known if isinstance(known := slot.read(), Record) else wanted
        record.deaths = 0
        if (pid := slot.poller.holder()) is not None:
            slot.write(record)
            return Armed("alive", record, pid)
        record.last_error = ""  # Whoever asks afresh is told of an outage afresh.
        return _spawn(ctx, place, slot, record, wanted.only)


def ensure(ctx: Context, place: Place, wanted: Record) -> Armed:
    """For radar and the feed, which stop at the respawn cap and at `max_watchers`. A known slot keeps its filter."""
    slot = Slot.of(place, wanted)
    with Turn(place):
        record = known if isinstance(known := slot.read(), Record) else wanted
        if (pid := slot.poller.holder()) is not None:
            return Armed("alive", record, pid)
        died = record is known and record.phase == ARMED
        record.deaths += died
        if record.deaths >= RESPAWN_CAP:
            record.phase = CAPPED
            slot.write(record)
            why = f"its poller died {plural(record.deaths, 'time')}; {record.op('watch')} re-arms it"
            return Armed("capped", record, why=why)
        most = ctx.options_of("watch")["max_watchers"]
        if not died and sum(each.source == record.source and at.is_alive for at, each in records_in(place)) >= most:
            return Armed("capped", record, why=f"max_watchers is {most}; watch:{record.source}:ID goes past it")
        return _spawn(ctx, place, slot, record, record.only)._replace(healed=died)


def _spawn(ctx: Context, place: Place, slot: Slot, record: Record, only: Sequence[str]) -> Armed:
    record.phase, record.only, record.sock_path = ARMED, list(only), place.socket
    slot.write(record)
    # From the deeper of the two, the poller finds both this config and this checkout.
    folder = max(place.project, ctx.root, key=len)
    try:
        slot.poller.start([f"watch-poller:{slot.poller.name}"], cwd=folder)
    except OpError as refusal:
        return Armed("failed", record, why=refusal.problem)
    return Armed("spawned", record, slot.poller.holder() or 0)
