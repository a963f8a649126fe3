import shutil

import pytest

from tests.release.building import build
from tests.release.stages import made_up_stages


@pytest.fixture(scope="package")
def published(tmp_path_factory):
    """A release that tests share, and so must not change."""
    folder = tmp_path_factory.mktemp("published")
    build(folder, made_up_stages(), page="report")
    return folder


@pytest.fixture
def folder(published, tmp_path):
    return shutil.copytree(published, tmp_path / "out" / "release")
