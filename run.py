"""Set Raterboard up in .venv, then open the dashboard or run the tests. Needs only Python.

python run.py [ARGUMENTS]         the raterboard command; with no arguments, the dashboard
python run.py test [ARGUMENTS]    the tests
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def set_up(for_tests: bool) -> None:
    """Install, unless this same pyproject.toml has been installed from this folder already."""
    stamp = VENV / ("installed-for-tests" if for_tests else "installed")
    wanted = os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Setting Raterboard up in .venv. This takes a minute or two, once.", flush=True)
    if not any(VENV.glob("installed*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    target = ".[dev]" if for_tests else "."
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-e", target], cwd=ROOT):
        sys.exit("The installation failed: see pip's messages above.")
    stamp.write_bytes(wanted)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is the one that old Pythons reach)
        sys.exit("Raterboard needs Python 3.11 or newer.")
    testing = arguments[:1] == ["test"]
    set_up(for_tests=testing)
    try:
        if testing:
            return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
        return subprocess.call([PYTHON, "-m", "raterboard", *arguments])
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
