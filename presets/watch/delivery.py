"""Hands an event to whoever is listening now. The log has it already, whatever happens here."""

from __future__ import annotations

import json
import os
import socket
import stat
from collections.abc import Mapping
from typing import Any

from _supertool import user_id
from presets._shared.render import Unknown
from presets._shared.watch_place import Place
from presets.watch import files
from presets.watch.monitor import is_listening

SEND_SECONDS = 2


def health_path(place: Place) -> str:
    return f"{place.socket}.health.json"


def deliver(place: Place, event: Mapping[str, Any]) -> str:
    """`accepted`, `NO LISTENER`, or `unknown` and why. Nobody acknowledges, so it is never "delivered"."""
    taken = _send(place, json.dumps(event).encode() + b"\n")
    if taken is True or is_listening(place):
        return "accepted"
    return f"unknown ({taken.why})" if isinstance(taken, Unknown) else "NO LISTENER"


def _send(place: Place, line: bytes) -> bool | Unknown:
    try:
        status = os.lstat(place.socket)
        if not stat.S_ISSOCK(status.st_mode) or status.st_uid != user_id():
            return Unknown(f"{place.socket} is not a socket of yours")
        with socket.socket(socket.AF_UNIX) as listener:
            listener.settimeout(SEND_SECONDS)
            listener.connect(place.socket)
            listener.sendall(line)
    except (FileNotFoundError, ConnectionRefusedError):
        return False
    except OSError as fault:
        return Unknown(f"{place.socket}: {fault.strerror or fault}")
    # The channel server of another project takes the line, and passes it over.
    health = files.load(health_path(place))
    return not isinstance(health, dict) or health.get("project") == place.project
