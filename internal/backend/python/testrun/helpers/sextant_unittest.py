"""Runs unittest, or Django's test command, and reports each test as it ends."""

from __future__ import annotations

import os
import re
import runpy
import sys
import traceback
import unittest
from typing import Any, Callable, TextIO

import sextant_relay as relay

PLAN = relay.plan()
PROCESS = os.getpid()
# An error outside a test is named so: "setUpClass (shop.tests.CartTest)".
FIXTURE = re.compile(r"\w+ \(([\w.]+)\)")
SYNTAX_ERROR = re.compile(r'File "(.+)", line (\d+)\n(?:    .*\n)*(?:Syntax|Indentation|Tab)Error: (.*)')
RANKS = ["passed", "ignored", "failed", "error"]


def id_of_name(dotted: str) -> str:
    """Turns module.Class.method into path::Class::method."""
    parts = dotted.split(".")
    for end in range(len(parts), 0, -1):
        name = ".".join(parts[:end])
        path = PLAN["modules"].get(name) or getattr(sys.modules.get(name), "__file__", None)
        if path:
            return "::".join([relay.relative(path), *parts[end:]])
    return dotted


def id_of(test: Any) -> str:
    # The loader stands a test of its own in for a module that it cannot import, or that skips itself.
    if type(test).__module__ == "unittest.loader":
        name = test._testMethodName
        known = [module for module in PLAN["modules"] if module == name or module.endswith("." + name)]
        return id_of_name(known[0] if known else name)
    fixture = FIXTURE.fullmatch(test.id())
    return id_of_name(fixture[1] if fixture else test.id())


def loading_error_of(test: Any) -> BaseException | None:
    return getattr(test, "_exception", None) if type(test).__module__ == "unittest.loader" else None


def syntax_error_in(error: BaseException | None) -> dict[str, Any] | None:
    """Finds a file that does not compile. Django's loader keeps only the text of the trace."""
    if isinstance(error, SyntaxError) and os.path.isfile(error.filename or ""):
        return relay.problem(error)
    found = isinstance(error, ImportError) and SYNTAX_ERROR.search(str(error))
    return {"path": found[1], "line": int(found[2]), "message": found[3]} if found else None


def detail_of(error: BaseException) -> dict[str, Any]:
    trace = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    return {**relay.describe(error), "trace": trace}


class Tee:
    """Passes a stream on, and keeps what the current test writes."""

    def __init__(self, stream: TextIO, reporter: Reporter) -> None:
        self._stream = stream
        self._reporter = reporter

    def write(self, text: str) -> int:
        current = self._reporter.current
        if current is not None and len(current["output"]) < relay.LIMIT:
            current["output"] += text[: relay.LIMIT]
        return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class Reporter:
    """Counts as "Ran N tests" does: a test with several failures, or failed subtests, is one result."""

    def __init__(self) -> None:
        self.current: dict[str, Any] | None = None
        self.result: unittest.TestResult | None = None

    def listen(self) -> None:
        """Hooks the base of every result class, so that a project's own runner reports too."""
        hooks: dict[str, Callable[..., None]] = {
            "startTest": self.start,
            "stopTest": self.stop,
            "addError": lambda test, info: self.note(test, "error", **detail_of(info[1])),
            "addFailure": lambda test, info: self.note(test, "failed", **detail_of(info[1])),
            "addSkip": self.skip,
            "addExpectedFailure": lambda test, _: self.note(test, "ignored", message="expected to fail"),
            "addUnexpectedSuccess": lambda test: self.note(test, "failed", message="it was expected to fail"),
            "addSubTest": self.subtest,
        }
        for name, hook in hooks.items():
            setattr(unittest.TestResult, name, self.hooked(getattr(unittest.TestResult, name), hook))
        sys.stdout = Tee(sys.stdout, self)

    def hooked(self, method: Callable[..., None], hook: Callable[..., None]) -> Callable[..., None]:
        def both(result: unittest.TestResult, *arguments: Any) -> None:
            if os.getpid() != PROCESS:  # Django's workers send their results to the parent, which reports them.
                return method(result, *arguments)
            # A test may run tests of its own, with another result.
            if self.current is None:
                self.result = result
            if isinstance(loading_error_of(arguments[0]), AttributeError):
                relay.send("unmatched", test=arguments[0].id(), outcome="error")  # A name that was asked for is no test.
            elif result is self.result:
                hook(*arguments)
            method(result, *arguments)

        return both

    def start(self, test: Any) -> None:
        problem = syntax_error_in(loading_error_of(test))
        if problem:
            relay.send("problem", **problem)
        self.current = {"test": id_of(test), "outcome": "passed", "output": ""}
        relay.send("started", test=self.current["test"])

    def stop(self, _: Any) -> None:
        if self.current is not None:
            relay.send("finished", **self.current)
        self.current = None

    def note(self, test: Any, outcome: str, **detail: Any) -> None:
        if self.current is None:
            relay.send("finished", test=id_of(test), outcome=outcome, **detail)
        elif RANKS.index(outcome) > RANKS.index(self.current["outcome"]):
            self.current.update(detail, outcome=outcome)
        elif outcome != "ignored":
            self.current["message"] += "\n" + detail.get("message", "")
            self.current["trace"] = self.current.get("trace", "") + detail.get("trace", "")

    def skip(self, test: Any, reason: str) -> None:
        if type(test).__name__ != "_SubTest":
            self.note(test, "ignored", message=reason)

    def subtest(self, test: Any, subtest: Any, info: Any) -> None:
        if info is not None:
            detail = detail_of(info[1])
            detail["message"] = f"{subtest.id()[len(test.id()) :].strip()}: {detail['message']}"
            self.note(test, "failed" if issubclass(info[0], test.failureException) else "error", **detail)


class Loader(unittest.TestLoader):
    """Goes on after a module that cannot be imported, as discovery does."""

    def loadTestsFromName(self, name: str, module: Any = None) -> unittest.TestSuite:
        home = next(known for known in sorted(PLAN["modules"], key=len, reverse=True) if f"{name}.".startswith(f"{known}."))
        try:
            __import__(home)
        except unittest.SkipTest as skip:
            relay.send("finished", test=id_of_name(home), outcome="ignored", message=str(skip))
        except Exception as error:
            if syntax_error_in(error):
                raise
            relay.send("finished", test=id_of_name(home), outcome="error", **detail_of(error))
        else:
            return super().loadTestsFromName(name, module)
        return self.suiteClass()


def run() -> int:
    Reporter().listen()
    code: Any = 0
    try:
        if PLAN["script"]:
            sys.argv = [PLAN["script"], *PLAN["args"]]
            sys.path[0] = os.path.dirname(PLAN["script"])
            runpy.run_path(PLAN["script"], run_name="__main__")
        else:
            sys.path[:0] = PLAN["importDirs"]
            unittest.main(module=None, argv=["python -m unittest", *PLAN["args"]], testLoader=Loader())
    except SystemExit as end:
        code = end.code
    except Exception as error:
        problem = syntax_error_in(error)
        if problem is None:
            raise
        relay.send("problem", **problem)
    relay.send("ended")
    return code
