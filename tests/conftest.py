import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from tiny_model import write_tiny_model

pytest_plugins = ["browser", "services"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """One IMPLICATA_HOME for the whole run, so the built-in index is built once and the user's is left alone."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMPLICATA_HOME", str(folder))
        yield folder


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """`Classifier` options for a tiny encoder, whose senses mean nothing."""
    folder = tmp_path_factory.mktemp("tiny")
    return {"model": folder, "weights": write_tiny_model(folder)}


@pytest.fixture(scope="session")
def tiny_flags(tiny):
    return ["--model", str(tiny["model"]), "--weights", str(tiny["weights"])]


@pytest.fixture(scope="session")
def cli():
    """Runs the command line in this process, and gives click's result. A traceback fails the test."""
    from click.testing import CliRunner

    from implicata.cli import main

    return lambda *words, **options: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False, **options)


@pytest.fixture(scope="session")
def command():
    """Runs the command line as its own process, for what only a real process shows."""

    def run(*words, env=None, **options):
        line = [sys.executable, "-m", "implicata", *map(str, words)]
        return subprocess.run(line, capture_output=True, text=True, env=os.environ | (env or {}), **options)

    return run
