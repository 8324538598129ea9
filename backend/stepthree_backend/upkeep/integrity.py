"""Whether what is stored is still what was stored."""

from pathlib import Path

from sqlalchemy import select

from stepthree_backend.audit.chain import check_chain
from stepthree_backend.audit.checking import name_entries
from stepthree_backend.deployment import Deployment
from stepthree_backend.files.store import sha256_of
from stepthree_backend.models.cases import Case
from stepthree_backend.models.files import StoredFile


def file_fault(path: Path) -> str | None:
    """A stored file's name is its hash."""
    if not path.is_file():
        return f"{path} is missing. Copy it back from an earlier backup."
    if sha256_of(path) != path.name:
        return f"{path} has been altered. Copy it back from an earlier backup."
    return None


def holds_its_files(deployment: Deployment) -> bool:
    """A quick test for the wrong folder, or a shared volume that is not mounted."""
    with deployment.transaction() as db:
        some = db.execute(select(StoredFile.case_id, StoredFile.sha256).limit(100)).all()
    return not some or any(deployment.files.path(*file).exists() for file in some)


def check_files(deployment: Deployment) -> tuple[int, list[str]]:
    with deployment.transaction() as db:
        files = db.execute(select(StoredFile.case_id, StoredFile.sha256)).all()
    faults = (file_fault(deployment.files.path(*file)) for file in files)
    return len(files), [fault for fault in faults if fault]


def check_logs(deployment: Deployment) -> tuple[int, list[str]]:
    with deployment.transaction() as db:
        checks = {case.id: check_chain(db, case) for case in db.scalars(select(Case)).all()}
    return len(checks), [
        f"The log of case {case_id} is altered or cut short at {name_entries(check.damaged)}."
        for case_id, check in checks.items()
        if not check.intact
    ]
