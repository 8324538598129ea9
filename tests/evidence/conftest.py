import tarfile

import pytest

from tests.evidence.freeze import FROZEN


@pytest.fixture(scope="session")
def frozen(request, tmp_path_factory):
    """What the commands of a release wrote: the first, unless a test names another."""
    folder = tmp_path_factory.mktemp("frozen")
    with tarfile.open(FROZEN / f"{getattr(request, 'param', '0.1.0')}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder
