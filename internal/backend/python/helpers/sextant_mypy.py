"""Runs mypy, after a line of JSON that has its version and the files that its arguments and settings select."""

import json
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

from mypy.main import main, process_options
from mypy.version import __version__


class ProjectFinder:
    """Finds a plugin among the project's modules. With their folder on sys.path, mypy would hide their errors."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        return PathFinder.find_spec(name, [os.getcwd()]) if path is None else None


def run(arguments: "list[str]") -> None:
    sources, _ = process_options(arguments)
    files = [os.path.abspath(source.path) for source in sources if source.path]
    print(json.dumps({"version": __version__, "files": files}), flush=True)
    sys.argv[1:] = arguments
    main(stdout=sys.stdout, stderr=sys.stderr)


if __name__ == "__main__":
    sys.meta_path.append(ProjectFinder())
    with open(sys.argv[1], encoding="utf-8") as plan:
        run(json.load(plan))
