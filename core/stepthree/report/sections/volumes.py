"""Whether the gain holds if more or fewer people are selected."""

from collections.abc import Iterator

from stepthree.records.alternatives import Alternative
from stepthree.records.findings import Findings
from stepthree.report.aspects import within_pools
from stepthree.report.blocks import Block, Chart, Heading
from stepthree.report.terms import tested_model


def other_volumes(findings: Findings, alternative: Alternative) -> Iterator[Block]:
    if (volumes := alternative.volumes) is None:
        return
    name = tested_model(findings)
    yield Heading("At other cutoffs")
    yield volumes.sentence(name)
    yield Chart(
        "volumes",
        f"The impact ratio{within_pools(findings)} at every cutoff, on the test rows",
        f"At each share, the contested model and the {name} select that share of the test rows by their "
        "scores. Only the marked share, which is the contested model's own, was put to the confirming test.",
    )
