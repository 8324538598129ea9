import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session", params=["0.1.0"])
def frozen(request, tmp_path_factory):
    """What the commands of an earlier release wrote."""
    folder = tmp_path_factory.mktemp("frozen")
    with tarfile.open(Path(__file__).with_name("frozen") / f"{request.param}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder
