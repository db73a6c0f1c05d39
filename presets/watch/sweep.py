"""What radar lends a tier for one report."""

from __future__ import annotations

from collections.abc import Sequence

from _supertool import Context, OpError
from presets._shared.watch_place import Place
from presets.watch.arming import Armed, ensure
from presets.watch.catalogue import wanted_slot
from presets.watch.slot import Record, Slot


class Sweep:
    """`seen` names the slots that were asked for. A tier sets `has_problem` so as not to be quiet about one."""

    def __init__(self, ctx: Context, place: Place) -> None:
        self.ctx, self.place = ctx, place
        self.uncovered: list[str] = []
        self.healed: list[str] = []
        self.seen: set[str] = set()
        self.has_problem = False

    def ensure(self, wanted: Record) -> Armed:
        self.seen.add(Slot.of(self.place, wanted).poller.name)
        return ensure(self.ctx, self.place, wanted)

    def keep_alive(self, wanted: Record) -> str:
        """For a slot that has no row of its own to say how it fared."""
        armed = self.ensure(wanted)
        if not armed.is_covered:
            self.uncovered.append(f"{armed.record}: {armed.why}")
        elif armed.healed:
            self.healed.append(str(armed.record))
        return armed.outcome

    def watch(self, source: str, scope: object, only: Sequence[str] | None = None) -> str:
        """A tier's `_watch`: `alive`, `spawned`, `failed` or `capped`."""
        try:
            return self.keep_alive(wanted_slot(self.ctx, source, str(scope), only or []))
        except OpError as refusal:
            self.uncovered.append(refusal.problem)
            return "failed"
