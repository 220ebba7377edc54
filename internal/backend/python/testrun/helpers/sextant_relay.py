"""Reads a job's plan, and sends its events to Sextant."""

from __future__ import annotations

import json
import os
import socket
from typing import Any

# Tests replace all of these, and clear the environment.
_dumps = json.dumps
with open(os.path.join(os.path.dirname(__file__), "plan.json"), encoding="utf-8") as _file:
    _plan = json.load(_file)
_port, _, _secret = os.environ["SEXTANT_RELAY"].partition(":")
_connection = socket.create_connection(("127.0.0.1", int(_port)))
_connection.sendall(_secret.encode() + b"\n")

# Three texts of this length, at 12 bytes a character, fit in an event.
LIMIT = 20_000


def plan() -> dict[str, Any]:
    return _plan


def clip(text: str, limit: int = LIMIT) -> str:
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n… {len(text) - limit} characters left out …\n{text[-limit // 2 :]}"


def send(event: str, **fields: Any) -> None:
    clipped = {name: clip(value) if isinstance(value, str) else value for name, value in fields.items()}
    _connection.sendall(_dumps({"event": event, **clipped}).encode() + b"\n")


def problem(error: SyntaxError) -> dict[str, Any]:
    return {"path": error.filename, "line": error.lineno or 1, "column": error.offset or 1, "message": error.msg}
