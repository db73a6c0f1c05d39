"""Runs a function in a child process that is killed at a time limit: the only way to stop a runaway regex.

The function must be defined at module level, and its arguments and results must pickle. What it raises is raised here.
"""

from __future__ import annotations

import _thread
import os
import sys
import time

from _supertool import HOME, OpError

try:
    import _pickle as pickle  # the module `pickle` would also load an implementation in Python, which goes unused
except ImportError:
    import pickle  # type: ignore[no-redef]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable
    from typing import IO, Any, NoReturn, TypeVar

    T = TypeVar("T")
    Job = tuple[Callable[..., Iterable[Any]], tuple[object, ...], float]

_ITEM, _RAISED, _DONE = range(3)
_SERVE = "import sys; sys.path.insert(0, sys.argv[1]); from presets._shared.bounded import serve; serve()"
_LONGEST_LIMIT = 1e6  # setitimer overflows on absurd values


class TooSlow(OpError):
    """The child was stopped at its limit. Catch this to say what it was working on."""


def run_bounded(function: Callable[..., T], *args: object, seconds: float) -> T:
    """`function(*args)`, or TooSlow."""
    (result,) = stream_bounded(_once, function, args, seconds=seconds)
    return result  # type: ignore[no-any-return]


def stream_bounded(generator: Callable[..., Iterable[T]], *args: object, seconds: float) -> Generator[T, None, None]:
    """Each item of `generator(*args)` as it is made; TooSlow once `seconds` have passed in all."""
    seconds = min(seconds, _LONGEST_LIMIT)
    started = time.monotonic()
    try:
        child = _Forked((generator, args, seconds)) if _can_fork() else _Spawned((generator, args, seconds))
    except OSError as error:
        raise OpError(f"cannot start the process that runs a pattern: {error.strerror}") from None
    try:
        while message := _receive(child.answers):
            kind, value = message
            if kind == _DONE:
                return
            if kind == _RAISED:
                raise value
            yield value
    finally:
        child.stop()
    if time.monotonic() - started < seconds:
        raise OpError("the process that ran the pattern died before it finished, perhaps for lack of memory")
    raise TooSlow(
        f"the pattern timed out after {seconds:g}s",
        fix="a repeat inside a repeat, as in (a+)+, can run for ever: simplify the pattern",
    )


def _once(function: Callable[..., Any], args: tuple[object, ...]) -> Iterable[Any]:
    yield function(*args)


def _can_fork() -> bool:
    """A fork copies every lock in the state it is in, so it is safe only while no other thread can hold one."""
    return hasattr(os, "fork") and _thread._count() == 0


def _receive(answers: IO[bytes]) -> tuple[int, Any] | None:
    size = int.from_bytes(answers.read(8), "big")
    body = answers.read(size)
    return pickle.loads(body) if body and len(body) == size else None


class _Forked:
    __slots__ = ("answers", "_pid")

    def __init__(self, job: Job) -> None:
        reading, writing = os.pipe()
        self.answers: IO[bytes] = os.fdopen(reading, "rb")
        try:
            self._pid = os.fork()
            if self._pid == 0:
                self.answers.close()
                _work(job, writing)
        finally:
            os.close(writing)

    def stop(self) -> None:
        self.answers.close()
        try:
            os.kill(self._pid, 9)
            os.waitpid(self._pid, 0)
        except (ProcessLookupError, ChildProcessError):
            pass  # started with SIGCHLD ignored, so the system has already collected it


class _Spawned:
    __slots__ = ("answers", "_process", "_timer")

    def __init__(self, job: Job) -> None:
        import subprocess
        import threading

        request = pickle.dumps(job)
        argv = [sys.executable, "-ISB" if sys.dont_write_bytecode else "-IS", "-c", _SERVE, HOME]
        self._process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert self._process.stdin and self._process.stdout
        self.answers: IO[bytes] = self._process.stdout
        # Windows has no alarm for the child to set, so the limit is kept from this side too.
        self._timer = threading.Timer(job[2], self._process.kill)
        self._timer.daemon = True
        self._timer.start()
        try:
            with self._process.stdin as stdin:
                stdin.write(request)
        except OSError:
            pass  # it has died, which the reader finds out and reports

    def stop(self) -> None:
        self._timer.cancel()
        self._timer.join()
        self._process.kill()
        self._process.wait()
        self.answers.close()


def serve() -> NoReturn:
    """What a spawned child runs."""
    _work(pickle.load(sys.stdin.buffer), sys.stdout.fileno())


def _work(job: Job, descriptor: int) -> NoReturn:
    generator, args, seconds = job
    try:
        _die_after(seconds)
        with os.fdopen(descriptor, "wb", closefd=False) as answers:
            try:
                for item in generator(*args):
                    _send(answers, _ITEM, item)
                _send(answers, _DONE, None)
            except Exception as error:
                _send(answers, _RAISED, _portable(error))
    finally:
        os._exit(0)


def _send(answers: IO[bytes], kind: int, value: object) -> None:
    body = pickle.dumps((kind, value))
    answers.write(len(body).to_bytes(8, "big") + body)
    answers.flush()


def _portable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")
    return error


def _die_after(seconds: float) -> None:
    """The default action of SIGALRM ends the process even inside a match, where a Python handler would have to wait."""
    signal: Any = __import__("_signal")  # already loaded, where `signal` would import enum
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
        signal.setitimer(signal.ITIMER_REAL, seconds)
