"""Install everything, then run the linters and the tests.

--pyside runs only the window tests, under PySide6. Other arguments go to pytest.
"""

import shutil
import sys

from environment import QT_PACKAGES, install_system_packages, python_with, run

install_system_packages(*QT_PACKAGES, "xvfb", "xauth", "xdotool")
extras = "test,train" + (",pydensecrf" if shutil.which("c++") else "")
python = python_with("--editable", f".[{extras}]", "torch==2.13.0")
run(python, "-m", "ruff", "check")
run(python, "-m", "ruff", "format", "--check")
run(python, "-m", "mypy")
run(python.with_name("lint-imports"), "--no-cache")

screen = ["xvfb-run", "-a", "-s", "-screen 0 1600x1000x24"] if shutil.which("xvfb-run") else []
arguments, binding = [word for word in sys.argv[1:] if word != "--pyside"], "pyqt6"
if "--pyside" in sys.argv:
    python_with("PySide6-Essentials")
    arguments, binding = ["tests/gui", *arguments], "pyside6"
settings = {"QT_API": binding, "PYTEST_QT_API": binding, "OMP_NUM_THREADS": "1"}
pytest = (*screen, python, "-m", "pytest")
alone = ("tests/gui/test_real_input.py", "tests/gui/test_grading.py")  # they use xdotool
apart = [f"--ignore={name}" for name in alone]
run(*pytest, "--numprocesses", 2, "--dist", "loadfile", *apart, *arguments, **settings)
if set(sys.argv[1:]) <= {"--pyside"}:
    run(*pytest, *alone, **settings)
