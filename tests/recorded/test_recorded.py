"""Rearranging the code changes no result."""

import json
import lzma

import pytest

from stepthree.evidence.replay import differences
from tests.recorded.spread import ANALYSES, RECORDED, run, write_tables


@pytest.mark.parametrize("name", ANALYSES)
def test_the_findings_are_those_of_the_first_release(name, tmp_path):
    write_tables(tmp_path)
    recorded = json.loads(lzma.decompress(RECORDED.read_bytes()))[name]
    assert list(differences(recorded, run(name, tmp_path), name)) == []
