"""Runs mypy, after a line of JSON that has its version and the files that its arguments and settings select."""

import json
import os
import sys

from mypy.main import main, process_options
from mypy.version import __version__


def run(arguments: "list[str]") -> None:
    sources, _ = process_options(arguments)
    files = [os.path.abspath(source.path) for source in sources if source.path]
    print(json.dumps({"version": __version__, "files": files}), flush=True)
    sys.argv[1:] = arguments
    main(stdout=sys.stdout, stderr=sys.stderr)


if __name__ == "__main__":
    sys.path.append(os.getcwd())  # A plugin may be one of the project's modules.
    with open(sys.argv[1], encoding="utf-8") as plan:
        run(json.load(plan))
