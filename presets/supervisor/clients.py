"""Which process is a session. The proof: the session's own hook ran under it, and it is still that process."""

from __future__ import annotations

import os
import sys
from typing import NamedTuple

from _supertool import OpError, is_number, read_bytes, remove_quietly, run, user_id
from presets.supervisor.notes import read_note, write_note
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
    write_note({"session": session, "birth": proven.birth if proven else ""}, "clients", claimed)


def still_there(pid: int, birth: str) -> Process | None:
    process = look_up(pid)
    return process if process and process.birth == birth else None


def living() -> dict[str, list[Process]]:
    """The proven processes of each session."""
    found: dict[str, list[Process]] = {}
    for name in filter(is_number, names_in(state_path("clients"))):
        if (note := read_note("clients", name)) and (process := still_there(int(name), note["birth"])):
            found.setdefault(note["session"], []).append(process)
    return found


def proven_process(session: str) -> Process:
    processes = living().get(session, [])
    if len(processes) > 1:
        raise OpError(f"{len(processes)} processes run this session, so none was signalled")
    if not processes:
        why = "it has ended, or the plugin's hook has not run in it since the supervisor started"
        raise OpError(f"no process is proven to be this session: {why}")
    return processes[0]


def paused_process(session: str) -> Process | None:
    note = read_note("paused", session)
    return still_there(note["pid"], note["birth"]) if note and note["pid"] else None


def forget_ended() -> None:
    for name in filter(is_number, names_in(state_path("clients"))):
        if (note := read_note("clients", name)) and not still_there(int(name), note["birth"]):
            remove_quietly(state_path("clients", name))
