"""Reads a job's plan, and sends its events to Sextant."""

from __future__ import annotations

import json
import os
import socket
import traceback
from typing import Any

# Tests replace all of these, and clear the environment.
_dumps = json.dumps
with open(os.path.join(os.path.dirname(__file__), "plan.json"), encoding="utf-8") as _file:
    _plan = json.load(_file)
if _plan["framework"] != "program":  # That has nothing to report.
    _port, _, _secret = os.environ["SEXTANT_RELAY"].partition(":")
    _connection = socket.create_connection(("127.0.0.1", int(_port)))
    _connection.sendall(_secret.encode() + b"\n")

# Three texts of this length, at 12 bytes a character, fit in an event.
LIMIT = 20_000
MAX_FRAMES = 200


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


def relative(path: Any) -> str:
    return os.path.relpath(str(path), _plan["root"]).replace(os.sep, "/")


def describe(error: BaseException) -> dict[str, Any]:
    """Gives the message and the frames, the innermost first."""
    frames = [
        {"function": frame.f_code.co_name, "path": frame.f_code.co_filename, "line": line or 0}
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_locals.get("__tracebackhide__") and "__unittest" not in frame.f_globals
    ]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append({"function": "<module>", "path": error.filename, "line": error.lineno or 0})
    if len(frames) > MAX_FRAMES:
        del frames[MAX_FRAMES // 2 : -MAX_FRAMES // 2]
    message = "".join(traceback.format_exception_only(type(error), error)).strip()
    return {"message": clip(message), "frames": frames[::-1]}
