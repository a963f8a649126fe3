import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.operations.processes import dagster_ui
from tests.pipeline.fixtures import built, out, settings
from tests.pipeline.inputs import append, write_donor, write_inputs
from tests.pipeline.webhook import webhook_server

__all__ = ["built", "out", "settings"]


@pytest.fixture(scope="session")
def sites(built, tmp_path_factory):
    """Two installations at once, to wait through the same minutes. One has a broken donor."""
    sound, broken = (tmp_path_factory.mktemp(name) for name in ("sound", "broken"))
    with webhook_server() as (url, notices):
        for folder in (sound, broken):
            append(write_inputs(folder), 'nightly.cron = "* * * * *"', f'nightly.webhook = "{url}"')
        write_donor(broken / "puf_2023.h5", household_weight=-1)
        shutil.copytree(built.out, broken / "out")
        with ExitStack() as stack:
            stack.enter_context(dagster_ui(sound / "small.toml", sound / "out", sound / "home"))
            doomed = stack.enter_context(ExitStack())
            doomed.enter_context(dagster_ui(broken / "small.toml", broken / "out", broken / "home"))
            yield SimpleNamespace(sound=sound, broken=broken, notices=notices, stop=doomed.close)


@pytest.fixture(scope="session", autouse=True)
def start_sites_early(request):
    """Their first minutes then pass while other tests run."""
    if any("sites" in test.fixturenames for test in request.session.items):
        request.getfixturevalue("sites")
