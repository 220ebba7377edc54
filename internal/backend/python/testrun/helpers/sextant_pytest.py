"""Chooses pytest's tests, and reports each as it ends. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os
import traceback
from typing import Any, Generator

import pytest

import sextant_relay as relay
from sextant_relay import describe, relative

PLAN = relay.plan()


def id_of(node: Any) -> str:
    """Gives pytest's id, with its path taken from the project's root."""
    _, separator, rest = node.nodeid.partition("::")
    return relative(node.path) + separator + rest


def causes(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error is not None and all(error is not seen for seen in chain):
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain


def describe_import(error: BaseException) -> dict[str, Any]:
    """Looks through pytest's wrapper, and tells a file that does not compile."""
    chain = causes(error)
    if len(chain) > 1 and type(error).__name__ in ("CollectError", "ConftestImportFailure"):
        error = chain[1]
    if isinstance(error, SyntaxError) and os.path.isfile(error.filename or ""):
        return {"problem": relay.problem(error)}
    return describe(error)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Generator[None, Any, None]:
    options = early_config.known_args_namespace
    if hasattr(options, "no_cov"):  # pytest-cov would write its files, and take the tracer.
        options.no_cov = True
    if hasattr(options, "numprocesses") and PLAN["mode"] != "run":  # Only this process is traced.
        args += ["-n0", "--dist=no"]
    outcome = yield
    error = outcome.excinfo and outcome.excinfo[1]
    if type(error).__name__ == "ConftestImportFailure":
        details = describe_import(error)
        if "problem" in details:
            relay.send("problem", **details["problem"])
        else:
            trace = "".join(traceback.format_exception(*outcome.excinfo))
            relay.send("finished", test=relative(error.path), outcome="error", trace=trace, **details)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    for report in ("xmlpath", "htmlpath", "report_log"):
        if getattr(config.option, report, None):
            setattr(config.option, report, None)
    if not hasattr(config, "workerinput"):  # The workers of xdist report through their controller.
        config.pluginmanager.register(Reporter(config), "sextant-reporter")


def pytest_ignore_collect(collection_path: Any) -> bool | None:
    within = PLAN["within"]
    is_candidate = within is not None and collection_path.is_file() and collection_path.name != "__init__.py"
    if is_candidate and relative(collection_path) not in within:
        return True
    return None


def is_wanted(test: str, wanted: set[str]) -> bool:
    return test in wanted or any(test[:at] in wanted for at in range(len(test)) if test.startswith(("::", "["), at))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    if PLAN["tests"] is None:
        return
    wanted, kept, dropped = set(PLAN["tests"]), [], []
    for item in items:
        (kept if is_wanted(id_of(item), wanted) else dropped).append(item)
    items[:] = kept
    config.hook.pytest_deselected(items=dropped)


# What these two add to a report travels with it from a worker.
@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: Any) -> Generator[None, Any, None]:
    report = (yield).get_result()
    call = getattr(report, "call", None)
    report.sextant = describe_import(call.excinfo.value) if report.failed and call and call.excinfo else {}
    report.sextant["test"] = id_of(collector)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(call: Any) -> Generator[None, Any, None]:
    report = (yield).get_result()
    if not report.failed or not call.excinfo:
        return
    error = call.excinfo.value
    report.sextant = describe(error)
    if isinstance(error, pytest.FixtureLookupError):
        place = {"function": "", "path": str(report.longrepr.filename), "line": report.longrepr.firstlineno + 1}
        report.sextant = {"message": report.longrepr.errorstring.splitlines()[0], "frames": [place]}
    elif type(error).__name__ in ("DocTestFailure", "UnexpectedException", "MultipleDoctestFailures"):
        report.sextant = {}  # The report says it better.


class Reporter:
    """Counts as pytest's own summary does."""

    def __init__(self, config: Any) -> None:
        self.base = config.rootpath
        self.running: set[str] = set()
        self.with_failed_subtests: set[str] = set()
        self.problems: list[dict[str, Any]] = []
        self.uncollected = False

    def named(self, nodeid: str) -> str:
        path, separator, rest = nodeid.partition("::")
        return relative(self.base / path) + separator + rest

    def finish(self, test: str, outcome: str, report: Any) -> None:
        fields = {"test": test, "outcome": outcome, "output": report.capstdout + report.capstderr + report.caplog}
        if report.failed:
            fields.update({"message": report.longreprtext, "trace": report.longreprtext, **getattr(report, "sextant", {})})
            if "frames" not in fields and getattr(report, "location", None):
                path, line, function = report.location
                fields["frames"] = [{"function": function, "path": str(self.base / path), "line": (line or 0) + 1}]
        elif hasattr(report, "wasxfail"):
            fields["message"] = f"expected to fail: {report.wasxfail}".rstrip(": ")
        elif report.skipped and isinstance(report.longrepr, (tuple, list)):
            fields["message"] = report.longrepr[2]
        if hasattr(report, "context") and report.failed:
            fields["message"] = f"{report.head_line}: {fields['message']}"
        elif report.failed and report.when == "call" and not hasattr(report, "sextant"):
            fields["derived"] = test in self.with_failed_subtests
        relay.send("finished", **fields)

    def pytest_collectreport(self, report: Any) -> None:
        details = getattr(report, "sextant", {})
        if "problem" in details:
            if details["problem"] not in self.problems:
                self.problems.append(details["problem"])
                relay.send("problem", **details["problem"])
        elif not report.passed:
            self.uncollected = self.uncollected or report.failed
            self.finish(details.get("test") or self.named(report.nodeid), "error" if report.failed else "ignored", report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool | None:
        if self.uncollected and not session.config.option.continue_on_collection_errors:
            relay.send("gap", path=PLAN["root"], message="pytest runs no test while a file cannot be collected")
        return True if self.problems else None

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if nodeid not in self.running:  # A plugin may try a test again.
            self.running.add(nodeid)
            relay.send("started", test=self.named(nodeid))

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: Any) -> None:
        test, is_subtest = self.named(report.nodeid), hasattr(report, "context")
        if is_subtest and report.failed:
            self.with_failed_subtests.add(test)
        if report.failed:
            self.finish(test, "error" if report.when in ("setup", "teardown") else "failed", report)
        elif report.skipped:
            self.finish(test, "ignored", report)
        elif report.passed and report.when == "call" and not is_subtest:
            self.finish(test, "passed", report)

    def pytest_sessionfinish(self, session: Any) -> None:
        if (session.shouldfail or session.shouldstop) and not self.problems:
            relay.send("gap", path=PLAN["root"], message=f"pytest ended early: {session.shouldfail or session.shouldstop}")

    def pytest_keyboard_interrupt(self, excinfo: Any) -> None:
        if not isinstance(excinfo.value, pytest.Session.Interrupted):
            relay.send("broken", message=f"pytest was interrupted: {excinfo.exconly()}")

    def pytest_internalerror(self, excinfo: Any) -> None:
        relay.send("broken", message=f"pytest failed: {excinfo.exconly()}")

    def pytest_unconfigure(self) -> None:
        relay.send("ended")
