"""Starts a job: tests or a program, plain, measured or debugged, or the compiling of the sources."""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import runpy
import sys
import warnings
from types import ModuleType, TracebackType
from typing import Any, Callable

import sextant_relay as relay


def load(name: str) -> ModuleType:
    """Imports Sextant's copy of a tool, and leaves the project's import path as it was."""
    sys.path.insert(0, relay.plan()["tool"])
    try:
        return importlib.import_module(name)
    finally:
        sys.path.remove(relay.plan()["tool"])


def build() -> int:
    for path in relay.plan()["sources"]:
        try:
            with open(path, "rb") as source, warnings.catch_warnings():
                warnings.simplefilter("ignore")
                compile(source.read(), path, "exec", dont_inherit=True)
        except SyntaxError as error:
            relay.send("problem", **dict(relay.problem(error), path=path))
        except (OSError, ValueError, RecursionError) as error:
            relay.send("problem", path=path, message=str(error))
    return 0


def measured(run: Callable[[], int]) -> int:
    coverage, plan = load("coverage"), relay.plan()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        meter = coverage.Coverage(data_file=None, config_file=False, branch=True, source=[plan["root"]])
        meter.set_option("run:disable_warnings", ["no-ctracer", "no-sysmon", "no-data-collected", "already-imported"])
        try:
            # The project's other settings would write files, or need plugins.
            own = coverage.Coverage(data_file=None)
            for option in ("report:exclude_lines", "report:partial_branches"):
                meter.set_option(option, own.get_option(option))
        except coverage.CoverageException as error:
            relay.send("gap", path=plan["root"], message=f"its coverage settings are not used: {error}")
        meter.start()
    try:
        return run()
    finally:
        meter.stop()
        files = []
        for path in plan["sources"]:
            try:
                _, statements, _, missing, _ = meter.analysis2(path)
                files.append({"path": path, "statements": statements, "missing": missing, "branches": meter.branch_stats(path)})
            except (coverage.CoverageException, SyntaxError, ValueError) as error:
                relay.send("gap", path=path, message=f"its coverage cannot be read: {error}")
        with open(plan["coverage"], "w", encoding="ascii") as report:
            json.dump(files, report)


def limit_exception_stops(debugger: Any) -> None:
    """Stops only where an exception first meets the project's code. A test runner raises thousands of its own."""
    add = debugger.add_break_on_exception

    def add_limited(self: Any, exception: str, **options: Any) -> Any:
        if options["notify_on_handled_exceptions"] and not options["notify_on_unhandled_exceptions"]:
            options.update(notify_on_first_raise_only=True, ignore_libraries=True)
        elif options["notify_on_handled_exceptions"]:
            options.update(notify_on_first_raise_only=True)
        return add(self, exception, **options)

    debugger.add_break_on_exception = add_limited


def attach() -> None:
    """Connects to Sextant, so that the debuggee listens nowhere."""
    debugpy = load("debugpy")
    importlib.import_module("sextant_values")
    debugpy.configure(subProcess=False)
    limit_exception_stops(importlib.import_module("pydevd").PyDB)
    debugpy.connect(("127.0.0.1", relay.plan()["port"]), access_token=relay.plan()["token"])
    debugpy.wait_for_client()


def print_own_frames(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Prints an uncaught exception without the frames that have started the program."""
    while trace and any(trace.tb_frame.f_globals is starter for starter in (globals(), vars(runpy))):
        trace = trace.tb_next
    sys.__excepthook__(kind, error.with_traceback(trace), trace)


def run_program() -> int:
    plan = relay.plan()
    sys.excepthook = print_own_frames
    sys.argv = [plan["script"] or plan["module"], *plan["args"]]
    if plan["script"]:
        sys.path[0] = os.path.dirname(plan["script"])
        runpy.run_path(plan["script"], run_name="__main__")
    else:
        runpy.run_module(plan["module"], run_name="__main__", alter_sys=True)
    return 0


def run_unittest() -> int:
    return importlib.import_module("sextant_unittest").run()


def run_pytest() -> int:
    import pytest

    if not hasattr(pytest, "version_tuple"):
        relay.send("old", message=f"pytest 7 or later, and the project has {pytest.__version__}")
        return 1
    sys.argv = [importlib.util.find_spec("pytest.__main__").origin, *relay.plan()["args"]]
    return int(pytest.main())


def main() -> int:
    mode = relay.plan()["mode"]
    if mode == "build":
        return build()
    framework = relay.plan()["framework"]
    if framework == "pytest" and importlib.util.find_spec("pytest") is None:
        relay.send("missing")
        return 1
    if sys.version_info < (3, 9) and framework != "program":
        relay.send("old", message=f"Python 3.9 or later, and the project has {sys.version.split()[0]}")
        return 1
    if mode == "debug":
        attach()
    run = {"pytest": run_pytest, "program": run_program}.get(framework, run_unittest)
    return measured(run) if mode == "coverage" else run()


if __name__ == "__main__":
    sys.exit(main())
