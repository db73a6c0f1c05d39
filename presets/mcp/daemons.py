"""The ops that start, list and stop the servers' daemons."""

from __future__ import annotations

import time

from _supertool import Context, OpError, Reply, joined, one_line, quoted
from presets._shared.daemon import ALIVE, DEAD, UNKNOWN, Daemon
from presets._shared.intel import client
from presets._shared.intel.control import all_daemons, daemons_of, stop_each
from presets._shared.intel.servers import DAEMON_PREFIX, Server, project_root, servers


def mcp_daemon(ctx: Context, *, name: str) -> Reply:
    server = _named(ctx, name.removesuffix("--detach").strip())
    daemon = client.daemon_of(server)
    if not client.start(server):
        return Reply(f"{server} is already running (pid {daemon.holder()})")
    if name.endswith("--detach"):
        return Reply(f"started {server} (pid {daemon.holder()})")
    pid = daemon.holder()
    try:
        while pid and daemon.holder() == pid:
            time.sleep(0.1)
    except KeyboardInterrupt:
        daemon.stop()
        raise
    if daemon.state().status == DEAD:
        raise OpError(f"{server} ended: {daemon.last_words() or 'it was killed'}")
    return Reply(f"{server} ran and has ended")


def _named(ctx: Context, name: str) -> Server:
    listed = servers(ctx)
    if (server := next((each for each in listed if each.name == name), None)) is None:
        raise OpError(f"no server {quoted(name)}", fix=one_line(f"there are: {', '.join(at.name for at in listed)}"))
    return server


def mcp_status(ctx: Context) -> Reply:
    config = f"note: the config's servers are UNKNOWN: {ctx.registry.fault}" if ctx.registry.fault else ""
    try:
        rows = [_row(daemon, project_root(ctx)) for daemon in all_daemons()]
    except OpError as refusal:
        return Reply(joined(f"UNKNOWN ({refusal.problem})", config))
    except OSError as fault:
        return Reply(joined(f"UNKNOWN (the runtime folder cannot be read: {fault.strerror})", config))
    return Reply(joined(*rows or ["no daemons"], config))


def _row(daemon: Daemon, root: str) -> str:
    state, tag = daemon.state(), daemon.name.removeprefix(DAEMON_PREFIX)
    if state.status == UNKNOWN:
        return one_line(f"? {tag} unknown: {state.why}")
    row = f"{state.facts.get('name', '?')} {tag} pid {state.pid} {state.status}"
    if state.status == ALIVE:
        used = state.facts.get("used", state.started)
        row += f", up {time.time() - state.started:.0f}s, idle {time.time() - used:.0f}s, {daemon.file('sock')}"
    elif said := daemon.last_words():
        row += f": {said}"
    return one_line(row if state.facts.get("root", root) == root else f"{row} (for {state.facts['root']})")


def mcp_stop(ctx: Context, *, name: str) -> Reply:
    daemons = {daemon.name: daemon for daemon in daemons_of(project_root(ctx), [name])}
    if not daemons or any(server.name == name for server in servers(ctx)):
        current = client.daemon_of(_named(ctx, name))
        daemons[current.name] = current
    return _or_none_running(stop_each(list(daemons.values())))


def mcp_stop_all(ctx: Context) -> Reply:
    return _or_none_running(stop_each(all_daemons()))


def _or_none_running(reply: Reply) -> Reply:
    return Reply(reply.text or "none running", reply.status)
