"""Starting, stopping, opening and resetting the supervisor."""

from __future__ import annotations

import os
import shutil
import sys

from _supertool import Context, OpError, Reply, joined, plural, remove_quietly, spawn, which
from presets._shared.claude.environment import TRANSPORT, refuse_project_variables
from presets._shared.claude.transcript.files import projects_folder
from presets._shared.daemon import ALIVE, START_SECONDS, private_folder, wait_until
from presets.supervisor import clients, key
from presets.supervisor.access import TICKET_SECONDS, new_ticket
from presets.supervisor.health import GREEN, daemon, light_of
from presets.supervisor.notes import paused_sessions
from presets.supervisor.places import config_path, state_path

# What decides which settings are read, which transcripts are watched, which code runs and where the key travels.
_STEERING = (
    rf"HOME|PATH|CLAUDE_CONFIG_DIR|{TRANSPORT}|PYTHON(?:PATH|HOME|USERBASE|PYCACHEPREFIX)|(?:DY)?LD_\w+|DBUS_\w+"
)


def refuse_project_environment(ctx: Context) -> None:
    refuse_project_variables(ctx.cwd, _STEERING, "run this in a terminal of your own")


def start() -> Reply:
    private_folder(state_path())
    fresh = daemon().start(["supervisor-daemon"], cwd="/", env={"CLAUDECODE": ""}, seconds=4 * START_SECONDS)
    wait_until(lambda: (now := daemon().state()).status != ALIVE or "due" in now.facts, 4 * START_SECONDS)
    if (state := daemon().state()).status != ALIVE:
        # It gives up its claim before it prints why.
        wait_until(lambda: bool(daemon().last_words()), START_SECONDS)
        raise OpError(f"the supervisor ended as it started: {daemon().last_words()}", fix="supervisor:status")
    light, reasons = light_of(state)
    lines = [f"{'started' if fresh else 'already running'} as process {state.pid}"]
    if fresh:
        lines += [f"watching {projects_folder()}, {'with triage' if key.is_set() else 'by rules only'}"]
        lines += [f"settings.toml and rubric.toml are in {config_path()}; supervisor:open shows the page"]
    return Reply(joined(*lines, f"{light}: {'; '.join(reasons)}" if light != GREEN else ""))


def stop() -> Reply:
    private_folder(state_path())
    was_running = daemon().stop()
    daemon().forget()
    clients.note_endings()
    # With these gone the hook does nothing again. What it knew of each process would go stale meanwhile.
    remove_quietly(state_path("gate"))
    clients.forget_clients()
    shutil.rmtree(state_path("tickets"), ignore_errors=True)
    held = [f"still paused: supervisor:resume:{session}" for session in paused_sessions()]
    return Reply(joined("stopped" if was_running else "it was not running", *held))


def open_page(how: str) -> Reply:
    if how not in ("", "compact", "print"):
        raise OpError("open takes compact or print", fix="supervisor:open:print gives only the link")
    if (state := daemon().state()).status != ALIVE or "port" not in state.facts:
        raise OpError("the supervisor is not running", fix="supervisor:start")
    page = f"http://127.0.0.1:{state.facts['port']}/{'?compact' if how == 'compact' else ''}"
    link = f"{page}#{new_ticket()}\nthis link works once, within {TICKET_SECONDS // 60} minutes"
    if how == "print":
        return Reply(link)
    if (opener := which(name := "open" if sys.platform == "darwin" else "xdg-open")) is None:
        return Reply(f"no browser was opened: {name} is not installed\n{link}")
    # Not waited for: an opener may last as long as the browser that it starts.
    with open(os.devnull, "r+b") as nothing:
        spawn([opener, f"{page}#{new_ticket()}"], os.environ, None, [nothing.fileno()] * 3)
    return Reply(f"asked {name} to show the page; if it does not:\n{link}")


def reset(word: str) -> Reply:
    if word != "yes":
        doomed = f"the key and all of {state_path()}: flags, spend, offsets and the log"
        return Reply(
            f"supervisor:reset:yes stops the supervisor, resumes paused sessions and deletes {doomed}", "skipped"
        )
    from presets.supervisor import interventions
    from presets.supervisor.store import Store

    stop()
    for name in ("store.sqlite", "store.sqlite-wal", "store.sqlite-shm"):
        remove_quietly(state_path(name))
    paused = paused_sessions()
    with Store() as store:
        for session in paused:
            if not (outcome := interventions.carry_out(store, interventions.Order("resume", session, "op"))).worked:
                raise OpError(f"the store is deleted, but session {session} could not be resumed: {outcome.text}")
    shutil.rmtree(state_path())
    key.remove()
    resumed = f"; {plural(len(paused), 'session')} resumed" if paused else ""
    return Reply(f"the key, the store and the log are deleted{resumed}; your settings and rubric stay")
