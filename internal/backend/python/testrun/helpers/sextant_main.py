"""Starts a job: pytest, plain, measured or debugged, or the compiling of the sources."""

from __future__ import annotations

import importlib
import importlib.util
import json
import sys
import warnings
from types import ModuleType
from typing import Callable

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


def attach() -> None:
    """Connects to Sextant, so that the debuggee listens nowhere."""
    debugpy = load("debugpy")
    importlib.import_module("sextant_values")
    debugpy.configure(subProcess=False)
    debugpy.connect(("127.0.0.1", relay.plan()["port"]), access_token=relay.plan()["token"])
    debugpy.wait_for_client()


def test() -> int:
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
    if importlib.util.find_spec("pytest") is None:
        relay.send("missing")
        return 1
    if sys.version_info < (3, 9):
        relay.send("old", message=f"Python 3.9 or later, and the project has {sys.version.split()[0]}")
        return 1
    if mode == "debug":
        attach()
    return measured(test) if mode == "coverage" else test()


if __name__ == "__main__":
    sys.exit(main())
