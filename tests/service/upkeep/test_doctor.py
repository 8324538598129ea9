"""`doctor` finds what would stop a job, and the workers fit the database."""

import os
import sqlite3

import pytest

from stepthree_backend.database import utc_now
from stepthree_migrations.schema import migrate
from stepthree_worker import sizing, trial
from tests.support.deployments import opened, sql
from tests.support.services import Postgres


def test_a_library_that_crashes_is_named_and_the_others_are_still_tried(stepthree, tmp_path, monkeypatch):
    (tmp_path / "lightgbm.py").write_text("import os; os._exit(139)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    stepthree("migrate", "--data", tmp_path / "data")
    result = stepthree("doctor", "--data", tmp_path / "data")
    tried = [line for line in result.stdout.splitlines() if line.split()[1] == "trial"]
    assert (result.returncode, [line.split()[0] for line in tried]) == (1, ["ok", "FAIL", "ok", "ok"])
    assert "LightGBM fails: the process ended with status 139" in tried[1]


def test_the_trial_of_lightgbm_fails_only_if_nothing_is_learnt(monkeypatch):
    train_trees = trial.PARTS["Training trees with LightGBM"]
    train_trees()
    monkeypatch.setattr(trial, "FEATURES", trial.FEATURES[::-1].copy())
    with pytest.raises(ArithmeticError):
        train_trees()


def test_an_sqlite_that_is_too_old_fails_doctor_and_stops_serve_at_once(stepthree, tmp_path, monkeypatch):
    stepthree("migrate", "--data", tmp_path)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    doctor, serve = (
        stepthree(*command.split(), "--data", tmp_path) for command in ("doctor --no-trial", "serve --port 0")
    )
    assert (doctor.returncode, "needs 3.35" in doctor.stdout) == (1, True)
    assert (serve.returncode, "needs 3.35" in serve.stderr) == (2, True)


def test_a_large_machine_leaves_postgresql_connections_for_the_server_and_for_other_machines(
    stepthree, tmp_path, monkeypatch
):
    monkeypatch.setattr(sizing, "room_for_workers", lambda: 48)
    with (
        Postgres() as server,
        opened(tmp_path, {"database_url": (url := server.new_database())}) as deployment,
    ):
        migrate(deployment.engine)
        assert sql(deployment, "SHOW max_connections") == [("100",)]
        assert sizing.most_workers(deployment) == (100 - 3 - 40 - 9) // 2
        elsewhere = "INSERT INTO workers (name, device, heartbeat_at) VALUES ('far:1', 'cpu', :now)"
        sql(deployment, elsewhere, now=utc_now())
        sql(deployment, "ALTER ROLE test CONNECTION LIMIT 65")
        assert sizing.most_workers(deployment) == (65 - 40 - 9) // 2 - 1

        monkeypatch.setenv("STEPTHREE_DATABASE_URL", url)
        monkeypatch.setenv("STEPTHREE_WORKERS", "48")
        assert "connections for 7 workers" in stepthree("doctor", "--no-trial", "--data", tmp_path).stdout
