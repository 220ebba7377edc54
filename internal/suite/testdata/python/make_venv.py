"""Makes a .venv in the working folder, with the named sets of packages. Each set is installed once, beside the engines."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

SETS = {
    "pytest": ["pytest==9.0.2", "pluggy==1.6.0", "iniconfig==2.3.0", "packaging==25.0", "pygments==2.19.2"],
    "plugins": ["pytest-xdist==3.8.0", "execnet==2.1.2", "pytest-cov==7.0.0", "coverage==7.13.0"],
    "django": ["django==5.2.7", "asgiref==3.10.0", "sqlparse==0.5.3"],
    "django-stubs": ["django-stubs==6.1.4", "django-stubs-ext==6.1.4", "typing-extensions==4.15.0"],
    "mypy": [
        "mypy==2.5.0", "mypy-extensions==1.2.0", "pathspec==1.1.1", "librt==0.17.0", "ast-serialize==0.13.1",
        "typing-extensions==4.16.0",
    ],
    "pyright": ["pyright==1.1.408"],
    "ty": ["ty==0.0.100"],
    "models": [
        "sqlalchemy==2.0.44", "pydantic==2.12.3", "pydantic-core==2.41.4", "annotated-types==0.7.0",
        "typing-extensions==4.15.0", "typing-inspection==0.4.2",
    ],
}


def installed(name: str) -> Path:
    cache = Path(os.environ["SEXTANT_ENGINES"], "test-home", "python", sys.implementation.cache_tag)
    target = cache / "+".join(SETS[name]) / "site-packages"
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            fresh = Path(scratch, "fresh")
            subprocess.run(["pip3", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--target", fresh, *SETS[name]], check=True, stdout=sys.stderr)
            try:
                fresh.rename(target)
            except OSError:
                if not target.exists():  # Or another test was quicker.
                    raise
    return target


venv.create(".venv", symlinks=True)
packages = next(Path(".venv").glob("lib/*/site-packages"))
for wanted in sys.argv[1:]:
    (packages / f"{wanted}.pth").write_text(f"{installed(wanted)}\n")
    if wanted == "ty":
        Path(".venv", "bin", "ty").symlink_to(installed(wanted) / "bin" / "ty")
