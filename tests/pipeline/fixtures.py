"""One small build that many tests read, and copies of it that they may change."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.pipeline.inputs import write_inputs
from tests.pipeline.running import run


@dataclass(frozen=True)
class Built:
    settings: Path
    out: Path
    home: Path
    printed: str


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """From the command line, recorded, and with the network watched."""
    folder = tmp_path_factory.mktemp("built")
    settings, out, home = write_inputs(folder), folder / "out", folder / "home"
    result = run(
        *("build", "--config", settings, "--out", out, "--record"),
        offline=True,
        DAGSTER_HOME=home,
        PYTHONHASHSEED=1,
    )
    assert result.returncode == 0, result.stdout
    return Built(settings, out, home, result.stdout)


@pytest.fixture
def out(built, tmp_path):
    return shutil.copytree(built.out, tmp_path / "out")


@pytest.fixture
def settings(built, tmp_path):
    """The settings file, beside its own copy of the inputs."""
    for path in built.settings.parent.iterdir():
        if path.is_file():
            shutil.copy(path, tmp_path)
    return tmp_path / built.settings.name
