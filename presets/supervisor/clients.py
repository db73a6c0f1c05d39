"""Which process is a session. The proof: the session's own hook ran under it, and it is still that process."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from typing import NamedTuple

from _supertool import OpError, is_number, read_bytes, remove_quietly, run, user_id
from presets.supervisor.notes import paused_sessions, read_note, write_note
from presets.supervisor.places import names_in, state_path

_SHELLS = ("sh", "bash", "dash", "zsh", "ash")
_MOST_SHELLS = 5


class Process(NamedTuple):
    """`birth` tells it from a later process with the same pid."""

    pid: int
    parent: int
    name: str
    birth: str
    stopped: bool


def look_up(pid: int) -> Process | None:
    """None unless it is alive and this user's."""
    try:
        return from_proc(pid) if sys.platform == "linux" else from_ps(pid)
    except (FileNotFoundError, ProcessLookupError):
        return None


def from_proc(pid: int) -> Process | None:
    name, _, rest = read_bytes(f"/proc/{pid}/stat").decode(errors="replace").partition("(")[2].rpartition(") ")
    fields = rest.split()
    owner = read_bytes(f"/proc/{pid}/status").partition(b"\nUid:")[2].split()[:1]
    if not fields or fields[0] in "ZX" or owner != [b"%d" % user_id()]:
        return None
    boot = read_bytes("/proc/sys/kernel/random/boot_id").decode().strip()
    # A pid means another process in another container that shares this HOME.
    birth = f"{boot} {os.readlink('/proc/self/ns/pid')} {fields[19]}"
    return Process(pid, int(fields[1]), name, birth, fields[0] == "T")


def from_ps(pid: int) -> Process | None:
    columns = [word for name in ("ppid", "uid", "state", "lstart", "comm") for word in ("-o", f"{name}=")]
    ran = run(["/bin/ps", *columns, "-p", str(pid)], env={"LC_ALL": "C", "TZ": "UTC"}, timeout=5)
    if ran.code is None:
        raise OpError(f"process {pid} cannot be looked up: {ran.why}")
    fields = ran.out.split(None, 8)
    if len(fields) < 9 or fields[1] != str(user_id()) or fields[2].startswith("Z"):
        return None
    return Process(pid, int(fields[0]), os.path.basename(fields[8].strip()), " ".join(fields[3:8]), "T" in fields[2])


def register(session: str, claimed: str) -> None:
    """From a hook: note the client, if the pid that it claims is what started the shells that started us."""
    if not is_number(claimed):
        return
    process = look_up(os.getppid())
    for _ in range(_MOST_SHELLS):
        if process and process.name in _SHELLS:
            process = look_up(process.parent)
    proven = process if process and process.pid == int(claimed) > 1 and process.name not in _SHELLS else None
    earlier = read_note("clients", claimed)
    write_note({"session": session, "birth": proven.birth if proven else ""}, "clients", claimed)
    remove_quietly(state_path("ended", session))
    # After /clear or /resume, the same process runs another session.
    if earlier and earlier["session"] != session:
        note_ending(earlier["session"])


def still_there(pid: int, birth: str) -> Process | None:
    process = look_up(pid)
    return process if process and process.birth == birth else None


def _clients() -> Iterator[tuple[str, str, Process | None, bool]]:
    """For each note: its name, its session, the process if that is proven, and whether the client is still there."""
    for name in filter(is_number, names_in(state_path("clients"))):
        if note := read_note("clients", name):
            process = still_there(int(name), note["birth"]) if note["birth"] else look_up(int(name))
            yield name, note["session"], process if note["birth"] else None, process is not None


def hooked() -> dict[str, list[Process | None]]:
    """The clients in which each session's hook runs. None stands for one whose process is not proven."""
    found: dict[str, list[Process | None]] = {}
    for _, session, process, is_there in _clients():
        if is_there:
            found.setdefault(session, []).append(process)
    return found


def proven_process(session: str) -> Process:
    processes = [process for process in hooked().get(session, []) if process]
    if len(processes) > 1:
        raise OpError(f"{len(processes)} processes run this session, so none was signalled")
    if not processes:
        why = "it has ended, or the plugin's hook has not run in it since the supervisor started"
        raise OpError(f"no process is proven to be this session: {why}")
    return processes[0]


def paused_process(session: str) -> Process | None:
    note = read_note("paused", session)
    return still_there(note["pid"], note["birth"]) if note and note["pid"] else None


def stopped_by_us(session: str) -> Process | None:
    """Proof that outlasts a restart. A process that something else has continued may have moved to another session."""
    process = paused_process(session)
    return process if process and process.stopped else None


def pause_has_lapsed(session: str) -> bool:
    """A pause ends with the process that it stopped, so that `claude --resume` is not refused."""
    note = read_note("paused", session)
    return bool(note and note["pid"]) and paused_process(session) is None


def note_ending(session: str) -> None:
    write_note({"at": time.time()}, "ended", session)


def forget_clients() -> None:
    """Once the hook is idle, a client may move to another session unseen. Its death still ends the one that it had."""
    import shutil

    for _, session, process, _ in _clients():
        if process:
            write_note({"at": time.time(), "pid": process.pid, "birth": process.birth}, "ended", session)
    shutil.rmtree(state_path("clients"), ignore_errors=True)


def note_endings() -> None:
    """Turn the notes of the clients that are gone into endings, and lift their pauses."""
    gone = {name: session for name, session, _, is_there in _clients() if not is_there}
    lapsed = set(filter(pause_has_lapsed, paused_sessions()))
    for session in {*gone.values(), *lapsed}:
        note_ending(session)
        if session in lapsed or not (session in hooked() or paused_process(session)):
            remove_quietly(state_path("paused", session))
    for name in gone:
        remove_quietly(state_path("clients", name))


def endings() -> dict[str, float]:
    """When each session's client was first seen to be gone."""
    notes = {session: note for session in names_in(state_path("ended")) if (note := read_note("ended", session))}
    noted = {
        session: note["at"]
        for session, note in notes.items()
        if not ("pid" in note and still_there(note["pid"], note["birth"]))
    }
    return noted | {session: time.time() for _, session, _, is_there in _clients() if not is_there}


def forget_endings(days: int) -> None:
    for session, at in endings().items():
        if time.time() - at > days * 86400:
            remove_quietly(state_path("ended", session))
