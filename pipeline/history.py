"""Dagster's home, where the history of runs outlives the UI."""

import os
import shutil
from pathlib import Path

from resources.files import private_folder

INSTANCE_SETTINGS = Path(__file__).with_name("dagster.yaml")
WORKSPACE = Path(__file__).with_name("workspace.yaml")


def dagster_home() -> Path:
    """`DAGSTER_HOME`, or `./.dagster`. It gets this project's `dagster.yaml` unless it has one."""
    home = Path(os.environ.get("DAGSTER_HOME", ".dagster")).absolute()
    if not home.is_dir():
        private_folder(home)
    if not (home / INSTANCE_SETTINGS.name).exists():
        shutil.copy(INSTANCE_SETTINGS, home)
    return home
