"""Backup, restore, doctor and migrations."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest
from alembic import command
from sqlalchemy import MetaData
from sqlalchemy.exc import IntegrityError

from stepthree.records.errors import InputError
from stepthree_backend.accounts.credentials import authenticate
from stepthree_backend.accounts.service import issue_setup_link
from stepthree_backend.analyses.results import get_findings
from stepthree_migrations.schema import alembic_config, is_current, migrate
from tests.service.freeze import move_to_postgres, thaw
from tests.support.api import PASSWORD
from tests.support.deployments import on_sqlite, opened, sql
from tests.support.server import Server, run, wait_for
from tests.support.tables import QUICK


def rows_of(deployment, case):
    tables = [table for table in deployment.metadata.sorted_tables if "case_id" in table.c]
    with deployment.engine.connect() as connection:
        rows = {table.name: connection.execute(table.select().filter_by(case_id=case)) for table in tables}
        return {name: sorted(repr(tuple(row)) for row in result) for name, result in rows.items()}


@pytest.fixture(scope="module")
def backup(server, api, finished, tmp_path_factory):
    """Taken from a server that is running."""
    folder = tmp_path_factory.mktemp("backups") / "monday"
    result = run("backup", folder, "--data", server.data, **server.settings)
    assert result.returncode == 0, result.stderr
    return folder


def test_a_restored_deployment_is_the_same_and_goes_on_working(
    database, backup, api, finished, stored, stepthree, tmp_path
):
    settings, data = database(), tmp_path / "restored"
    with opened(data, settings) as deployment:
        migrate(deployment.engine)
        issue_setup_link(deployment)
        assert stepthree("restore", backup, "--data", data, **settings).returncode == 0
        assert rows_of(deployment, UUID(finished.case)) == rows_of(stored, UUID(finished.case))
        assert not sql(deployment, "SELECT 1 FROM links WHERE kind = 'setup'")

    with Server(data, workers=0, **settings) as server:
        restored = server.admin()
        assert server.setup_url is None
        for path in (f"/datasets/{finished.dataset}/original", f"/analyses/{finished.analysis}/evidence.zip"):
            assert restored.get(path).content == api.get(path).content
        assert restored.findings(finished.analysis) == finished.findings
        started = restored.read(f"/analyses/{restored.start(finished.case, finished.dataset, QUICK)}")
        assert started["check"]["data"] == finished.findings["data"]
        assert restored.read(f"/cases/{finished.case}/log/check")["intact"]

    again = stepthree("restore", backup, "--data", data, **settings)
    assert (again.returncode, "overwrites nothing" in again.stderr) == (2, True)


@on_sqlite
def test_damage_is_named_by_restore_and_by_doctor_and_the_rest_is_kept(
    backup, api, finished, stepthree, tmp_path
):
    damaged = shutil.copytree(backup, tmp_path / "damaged")
    table = api.read(f"/analyses/{finished.analysis}")["inputs"]["table"]
    altered, missing = (
        damaged / "files" / finished.case / table[name] for name in ("sha256", "table_sha256")
    )
    altered.chmod(0o600)
    altered.write_bytes(altered.read_bytes().replace(b"yes", b"YES", 1))
    missing.unlink()

    restore = stepthree("restore", damaged, "--data", tmp_path / "data")
    with opened(tmp_path / "data", {}) as deployment:
        actor = authenticate(deployment, "token", api.token)
        assert get_findings(actor, UUID(finished.analysis)).model_dump(mode="json") == finished.findings
        sql(
            deployment,
            "UPDATE cases SET log_length = log_length + 1 WHERE id = :id",
            id=UUID(finished.case).hex,
        )
    doctor = stepthree("doctor", "--no-trial", "--data", tmp_path / "data")
    for result, report in ((restore, restore.stderr), (doctor, doctor.stdout)):
        assert result.returncode == 1
        assert f"{altered.name} has been altered" in report
        assert f"{missing.name} is missing" in report
    assert f"The log of case {finished.case} is altered or cut short" in doctor.stdout


def test_a_backup_that_belongs_to_another_user_gets_a_message(stepthree, tmp_path, monkeypatch):
    """As `docker compose cp` leaves it. Root may read anything, so the refusal is imitated."""
    (locked := tmp_path / "backup/files").mkdir(parents=True)
    monkeypatch.setattr(os, "access", lambda path, mode: (path, mode) != (locked, os.R_OK))
    result = stepthree("restore", locked.parent, "--data", tmp_path / "data")
    assert (result.returncode, f"may not read {locked}" in result.stderr) == (2, True)


def test_doctor_passes_a_sound_deployment(server, api, finished):
    wait_for(lambda: api.read("/workers")["total"])
    result = run("doctor", "--no-trial", "--data", server.data, **server.settings, stael_seconds=1)
    assert result.returncode == 0, result.stdout
    assert "Workers alive: 1." in result.stdout
    assert "STEPTHREE_STAEL_SECONDS is no setting" in result.stdout


@on_sqlite
def test_whoever_runs_the_server_can_reset_a_password(server, api):
    email = api.invite().read("/me")["email"]
    link = run("reset-password", email, "--data", server.data, **server.settings).stdout.strip()
    assert link.startswith(f"{server.url}/open/reset#token=")
    assert (
        api.enter("reset-password", token=link.rsplit("=")[-1], password=PASSWORD).read("/me")["email"]
        == email
    )


def test_the_migrations_build_what_the_models_describe_even_when_begun_twice_at_once(database, tmp_path):
    settings = database()
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: run("migrate", "--data", tmp_path, **settings), range(2)))
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * 2
    with opened(tmp_path, settings) as deployment:
        assert is_current(deployment.engine)
        with deployment.engine.connect() as connection:
            command.check(alembic_config(connection))
        sql(deployment, "UPDATE alembic_version SET version_num = 'r9999'")
        with pytest.raises(InputError, match="later release"):
            migrate(deployment.engine)


def test_the_first_releases_rows_migrate_on_either_database(database, tmp_path):
    copy, settings = thaw(tmp_path / "upgraded"), database()
    if settings:
        move_to_postgres(copy, settings)
    with opened(thaw(tmp_path).data, {}) as frozen, opened(copy.data, settings) as upgraded:
        (first := MetaData()).reflect(frozen.engine)
        migrate(upgraded.engine)

        for name in first.tables:
            assert sql(upgraded, f"SELECT count(*) FROM {name}") == sql(
                frozen, f"SELECT count(*) FROM {name}"
            )
        for name, mark in (("analyses", "method"), ("datasets", "reader"), ("credentials", "is_sign_in")):
            assert sql(upgraded, f"SELECT DISTINCT {mark} FROM {name}") == [(1,)]
        assert sql(upgraded, "SELECT text FROM filing_versions") == sql(frozen, "SELECT filing FROM filings")
        assert sql(upgraded, "SELECT placed_by, reason, released_at FROM holds") == [
            ("admin@example.com", "Kept for tests.", None)
        ]
        with pytest.raises(IntegrityError, match="immutable"):
            sql(upgraded, "UPDATE analyses SET method = 2")


@on_sqlite
def test_a_worker_refuses_a_folder_that_lacks_the_files(backup, stepthree, tmp_path):
    shutil.copytree(backup, tmp_path / "unmounted", ignore=shutil.ignore_patterns("files"))
    result = stepthree("worker", "--data", tmp_path / "unmounted")
    assert (result.returncode, "lacks the cases' files" in result.stderr) == (2, True)
