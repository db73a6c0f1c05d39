"""The daemon's life: one start, replacement, a clean end, and no signal to a stranger."""

import json
import stat
import subprocess
import sys

import pytest

from tests.intel.support import daemons, eventually, group_of, kill, running, runtime, scripted


@pytest.fixture
def toy(project):
    project.file("a.toy", "fine\n")
    scripted(project)
    return project


def test_eight_first_calls_start_one_daemon(project):
    project.file("a.toy", "fine\n")
    scripted(project)
    config = json.loads((project.root / ".supertool.json").read_text())
    config["lsp"]["toy"]["cmd"][:0] = ["/bin/sh", "-c", 'echo started >> starts; exec "$@"', "sh"]
    project.config(config)

    calls = [project.start("diag:a.toy", stdout=subprocess.PIPE) for _ in range(8)]

    assert {call.communicate()[0] for call in calls} == {b"--- diag:a.toy ---\nclean (toy)\n"}
    assert (project.root / "starts").read_text() == "started\n"
    assert len(running(project)) == 1


@pytest.mark.parametrize("victim", ["daemon", "server"])
def test_a_killed_one_is_replaced_and_leaves_no_child(project, victim):
    project.file("a.toy", "fine\n")
    scripted(project, script={"stubborn": True})
    project.run("diag:a.toy")
    [first] = running(project)
    assert len(group_of(first.pid)) == 4  # the daemon, its watcher, the server and the server's child

    kill(first.pid if victim == "daemon" else first.facts["server_pid"])

    assert "clean (toy)" in project.run("diag:a.toy").out
    assert [state.pid for state in running(project)] not in ([], [first.pid])
    eventually(lambda: not group_of(first.pid))


def test_an_idle_daemon_exits_and_leaves_nothing(project):
    project.file("a.toy", "fine\n")
    scripted(project, script={"stubborn": True}, idle_timeout=1)
    project.run("diag:a.toy")
    [state] = running(project)

    eventually(lambda: not group_of(state.pid))

    assert [path.suffix for path in runtime(project).iterdir()] == [".log"]
    assert "no daemons" in project.run("mcp_status").out


def test_the_socket_is_private_even_on_a_long_path(toy):
    toy.home = toy.home / ("long" * 30)
    toy.env["SUPERTOOL_RUNTIME_DIR"] = str(runtime(toy))

    assert "clean" in toy.run("diag:a.toy").out
    [socket] = runtime(toy).glob("*.sock")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (runtime(toy), socket)] == [0o700, 0o600]


@pytest.mark.parametrize(("folder", "why"), [("open", "mode is 755"), ("link", "a link"), ("", "not an absolute")])
def test_an_unsafe_runtime_directory_is_refused(toy, folder, why):
    (toy.home / "open").mkdir()
    (toy.home / "open").chmod(0o755)
    (toy.home / "link").symlink_to("open")
    env = {"SUPERTOOL_RUNTIME_DIR": str(toy.home / folder) if folder else "run"}

    asked, status = toy.run("diag:a.toy", env=env), toy.run("mcp_status", env=env)

    assert (asked.code, status.code) == (1, 0)
    assert all("UNKNOWN" in result.out and why in result.out for result in (asked, status))
    assert list((toy.home / "open").iterdir()) == []


def test_start_list_and_stop(toy):
    assert "started toy (pid " in toy.run("mcp_daemon:toy --detach").out
    [state] = running(toy)

    out = toy.run("mcp_daemon:toy --detach", "mcp_status", "mcp_stop:toy", "mcp_stop_all", "mcp_stop:ghost").out

    assert f"already running (pid {state.pid})" in out
    assert f" pid {state.pid} alive, up " in out
    assert f"stopped toy (pid {state.pid})\n--- mcp_stop_all ---\nnone running" in out
    assert "ERROR: no server 'ghost'" in out
    eventually(lambda: not group_of(state.pid))


def test_an_attached_daemon_ends_with_its_caller(toy):
    with toy.start("mcp_daemon:toy", stdout=subprocess.DEVNULL) as caller:
        eventually(lambda: running(toy))
        assert "clean" in toy.run("diag:a.toy").out
        caller.terminate()

    assert running(toy) == []


def test_a_frozen_daemon_is_unknown_and_is_then_killed(project):
    project.file("a.toy", "fine\n")
    scripted(project, timeout=2)
    project.run("mcp_daemon:toy --detach")
    [state] = running(project)
    subprocess.run(["kill", "-STOP", str(state.pid)], check=True)

    out = project.run("diag:a.toy", "mcp_stop:toy").out

    assert "UNKNOWN (toy timed out after 2s" in out
    assert "stopped toy" in out
    eventually(lambda: not group_of(state.pid))


def test_a_reused_pid_is_never_signalled(toy):
    toy.run("diag:a.toy")
    [daemon] = daemons(toy)
    kill(daemon.holder())
    eventually(lambda: not running(toy))
    [record] = runtime(toy).glob("*.pid")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        record.write_text(json.dumps({**json.loads(record.read_text()), "pid": bystander.pid}))

        out = toy.run("mcp_status", "mcp_stop:toy").out

        bystander.communicate(b"\n")
    assert bystander.returncode == 0
    assert f"pid {bystander.pid} dead" in out
    assert "none running" in out


@pytest.mark.parametrize("content", ["", "0", "{", '{"version": 1, "pid": -1}'])
def test_a_corrupt_pid_file_is_unknown_and_is_kept(toy, content):
    runtime(toy).mkdir(0o700)
    (record := runtime(toy) / "supertool-mcp-0123456789ab.pid").write_text(content)

    result = toy.run("mcp_status", "mcp_stop_all")

    assert "0123456789ab unknown" in result.out
    assert "fate unknown" in result.out
    assert (result.code, record.read_text()) == (1, content)


def test_a_changed_block_replaces_the_daemon(toy):
    toy.run("diag:a.toy")
    [first] = running(toy)
    scripted(toy, env={"TOY": 2})

    toy.run("diag:a.toy")

    [second] = running(toy)
    assert second.pid != first.pid


def test_autospawn_off_uses_a_running_daemon_and_starts_none(toy):
    off = {"SUPERTOOL_MCP_AUTOSPAWN": "off"}

    assert "UNKNOWN (toy: it is not running" in toy.run("diag:a.toy", env=off).out
    assert running(toy) == []
    toy.run("mcp_daemon:toy --detach")
    assert "clean" in toy.run("diag:a.toy", env=off).out


@pytest.mark.parametrize(("value", "left"), [(True, 0), ("toy", 0), (["toy"], 0), (["other"], 1), (False, 1)])
def test_a_custom_op_may_stop_servers(toy, value, left):
    scripted(toy, top={"ops": {"regen": {"cmd": "git --version", "restartMcp": value}}})

    assert toy.run("diag:a.toy", "regen").code == 0
    assert len(running(toy)) == left
