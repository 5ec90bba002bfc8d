"""The student's kit and the library work in a fresh environment, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from linreg_teach.course.exercise import BANK
from tools import contents

pytestmark = pytest.mark.xdist_group("kit")

TRY_LIBRARY = """
import importlib.util, sys
import linreg_teach as lt
assert lt.__file__.startswith(sys.prefix) and not importlib.util.find_spec("jupyter_book")
print(lt.ols("body_mass_g ~ species", lt.datasets.load("penguins"), missing="drop").df_resid)
"""


def run(folder, program, *arguments):
    """Run a program of the environment in ``folder``, and return what it prints."""
    scripts = folder / ".venv/bin"
    env = {**os.environ, "PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": ""}
    done = subprocess.run(
        [scripts / program, *arguments], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{arguments}\n{done.stderr[-3000:]}"
    return done.stdout


def install(folder, *what):
    subprocess.run([sys.executable, "-m", "venv", folder / ".venv"], check=True)
    run(folder, "pip", "install", "--quiet", *what)


def assert_library_and_command_work(folder):
    assert run(folder, "python", "-c", TRY_LIBRARY) == "339\n"
    listed = json.loads(run(folder, "linreg-teach", "exercises", "--json"))
    assert len(listed) == len(list(BANK.glob("*/*.md")))


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    shutil.unpack_archive(contents.ROOT / "_build/html/linreg-teach-kit.zip", folder)
    install(folder / "kit", "-r", "requirements.txt")
    return folder / "kit"


def test_the_wheel_gives_the_library_its_data_and_the_command(kit):
    assert_library_and_command_work(kit)


def test_every_notebook_of_the_kit_runs(kit):
    notebooks = [*kit.glob("book/*.ipynb"), *kit.glob("practice/*.ipynb")]
    assert len(notebooks) == len(contents.notebooks()) - 1 + len(list(BANK.iterdir()))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda path: run(kit, "jupyter-execute", path), notebooks))


def test_the_library_installs_from_a_git_url(tmp_path):
    install(tmp_path, f"git+{contents.ROOT.as_uri()}")
    assert_library_and_command_work(tmp_path)
