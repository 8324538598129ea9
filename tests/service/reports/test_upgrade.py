"""Opinions that release 0.1.0 kept for a whole case."""

import json
from uuid import UUID

from stepthree_backend.reports.filings import saved_filing
from stepthree_migrations.schema import migrate
from tests.service.freeze import thaw
from tests.service.test_frozen import edit
from tests.support.deployments import opened


def test_each_analysis_keeps_the_opinions_that_it_printed(tmp_path):
    frozen = thaw(tmp_path)
    edit(frozen, "UPDATE filings SET filing = ?", json.dumps({"court": "A court", "opinions": "As I said."}))
    with opened(frozen.data, {}) as deployment:
        migrate(deployment.engine)
        with deployment.transaction() as db:
            filings = [saved_filing(db, UUID(frozen.case), number).filing for number in (1, 2)]
    assert [(filing.court, filing.opinions) for filing in filings] == [("A court", "As I said.")] * 2
