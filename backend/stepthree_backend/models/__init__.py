"""Every table of the database, loaded together so that the keys between them resolve."""

from stepthree_backend.database import Base
from stepthree_backend.models import (
    accounts,
    analyses,
    audit,
    cases,
    datasets,
    drafts,
    files,
    jobs,
    reports,
    reviews,
)

__all__ = [
    "accounts",
    "analyses",
    "audit",
    "cases",
    "datasets",
    "drafts",
    "files",
    "jobs",
    "metadata",
    "reports",
    "reviews",
]

metadata = Base.metadata
