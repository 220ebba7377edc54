"""Shows a debuggee's values. The debugger's own display waits for every repr, and runs every property."""

from __future__ import annotations

import ast
import contextvars
import itertools
import reprlib
import sys
import threading
import time
import traceback
from collections import deque
from json import dumps
from types import FrameType
from typing import Any, Iterable

import sextant_relay as relay

MAX_VARIABLES, MAX_FIELDS, MAX_ELEMENTS = relay.plan()["limits"]
# These are in seconds: for one value, and for all of an answer.
PATIENCE, BUDGET = 1.0, 8.0
SCALARS = (type(None), bool, int, float, complex, str, bytes)
COLLECTIONS = (list, tuple, set, frozenset, deque, dict)
_now, _Thread = time.monotonic, threading.Thread
_slow_types: set[type] = set()


class Display(reprlib.Repr):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.maxlevel, self.maxstring, self.maxother = 2, width, width
        self.deadline = _now() + BUDGET

    def repr1(self, x: Any, level: int) -> str:
        if type(x) in SCALARS or type(x) in COLLECTIONS:
            return super().repr1(x, level)
        return self.patiently(x)

    def patiently(self, value: Any) -> str:
        """Runs the project's repr on a thread that can be left behind."""
        kind, shown = type(value), []

        def show() -> None:
            try:
                shown.append(repr(value))
            except BaseException as error:
                shown.append(f"<{kind.__name__}: its repr raised {type(error).__name__}>")

        if kind not in _slow_types and _now() < self.deadline:
            thread = _Thread(target=contextvars.copy_context().run, args=(show,), daemon=True)
            thread.pydev_do_not_trace = thread.is_pydev_daemon_thread = True  # Or it would be suspended too.
            thread.start()
            thread.join(PATIENCE)
            if not shown:
                _slow_types.add(kind)
        if not shown:
            return f"<{kind.__name__}: its repr is slow>"
        return shown[0] if len(shown[0]) <= self.maxother else shown[0][: self.maxother] + "…"

    def plain(self, name: str, value: Any) -> dict[str, Any]:
        try:
            text = self.repr(value)
        except Exception as error:
            text = f"<it cannot be shown: {type(error).__name__}>"
        return {"name": name, "type": type(value).__name__, "text": text}

    def expanded(self, name: str, value: Any) -> dict[str, Any]:
        shown = self.plain(name, value)
        base = next((base for base in COLLECTIONS if issubclass(type(value), base)), None)
        try:
            if base is None:
                shown["fields"] = [self.plain(*field) for field in itertools.islice(fields_of(value), MAX_FIELDS)]
                return shown
            pairs = dict.items(value) if base is dict else enumerate(base.__iter__(value))
            shown["length"] = base.__len__(value)
            shown["elements"] = [self.plain(self.repr(key), item) for key, item in list(itertools.islice(pairs, MAX_ELEMENTS))]
        except Exception as error:
            shown["text"] += f" (its contents cannot be read: {type(error).__name__})"
        return shown


def fields_of(value: Any) -> Iterable[tuple[str, Any]]:
    """Gives what an object stores, in its dictionary and its slots."""
    if issubclass(type(value), (type, type(sys))):
        return
    try:
        stored = dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        stored = {}
    yield from ((str(name), field) for name, field in stored.items())
    for kind in type(value).__mro__:
        for name, slot in vars(kind).items():
            if "__slots__" in vars(kind) and type(slot).__name__ == "member_descriptor":
                try:
                    yield name, slot.__get__(value)
                except AttributeError:
                    continue  # It has not been set.


def chosen_frame() -> FrameType:
    """Finds the frame that the debugger evaluates in. What it passes on has the globals mixed in with the locals."""
    caller = sys._getframe(1)
    while caller.f_code.co_name != "evaluate_expression":
        caller = caller.f_back
    return caller.f_locals["frame"]


def variables() -> str:
    """Describes the locals, without those of pytest's assertions."""
    display = Display(200)
    own = [(name, value) for name, value in chosen_frame().f_locals.items() if name.isidentifier() and not name.startswith("__")]
    return dumps({"values": [(display.expanded if at < MAX_VARIABLES else display.plain)(*pair) for at, pair in enumerate(own)]})


def evaluate(encoded: str) -> str:
    """Computes an expression. What assigns is left to the debugger, which can write to a frame."""
    source, caller = bytes.fromhex(encoded).decode().strip(), chosen_frame()
    try:
        tree = ast.parse(source, mode="eval")
    except SyntaxError:
        return dumps({"statement": True})
    if isinstance(tree.body, ast.NamedExpr):
        return dumps({"statement": True})
    try:
        # In one scope, so that a comprehension sees the locals.
        value = eval(compile(tree, "<expression>", "eval", dont_inherit=True), {**caller.f_globals, **caller.f_locals})
    except BaseException as error:
        return dumps({"error": "".join(traceback.format_exception_only(type(error), error)).strip()})
    return dumps({"values": [Display(4000).expanded("", value)]})
