"""`stepthree doctor`."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Literal

import typer

from stepthree.records.errors import InputError
from stepthree_cli.deployments import DataOption, open_deployment, read_config

if TYPE_CHECKING:
    from stepthree_backend.config import Config
    from stepthree_backend.deployment import Deployment

Lines = Iterator[tuple[Literal["ok", "note", "FAIL"], str]]

LOW_DISK_BYTES = 10**9


def doctor(data: DataOption = None) -> None:
    """Check the settings, the database, the queue and the device, and hash every stored file again.

    Exits with 1 if anything fails.

    Example:
    stepthree doctor --data cases
    """
    config = read_config(data=data)
    failures = _show("settings", lambda: _settings(config)) + _show("device", lambda: _device(config))
    try:
        with open_deployment(config) as deployment:
            failures += _show("database", lambda: _database(deployment))
            failures += _show("disk", lambda: _disk(config))
            failures += _show("privacy", lambda: _privacy(config))
            failures += _show("queue", lambda: _queue(config))
            failures += _show("files", lambda: _files(deployment))
            failures += _show("logs", lambda: _logs(deployment))
    except InputError as error:
        typer.echo(f"FAIL  database  {error}")
        failures += 1
    if failures:
        raise typer.Exit(1)


def _show(topic: str, check: Callable[[], Lines]) -> int:
    try:
        lines = list(check())
    except Exception as error:  # One broken part must not hide the state of the others.
        lines = [("FAIL", f"{type(error).__name__}: {error}")]
    for verdict, text in lines:
        typer.echo(f"{verdict:<5} {topic:<9} {text}")
    return sum(verdict == "FAIL" for verdict, _ in lines)


def _settings(config: "Config") -> Lines:
    yield "ok", f"The data is in {config.data}, and the server's address is {config.base_url}."
    if config.allowed_hosts and not config.base_url.startswith("https:"):
        yield (
            "note",
            "Other machines connect unencrypted. Put a TLS proxy in front, and set STEPTHREE_PUBLIC_URL.",
        )
    known = {f"STEPTHREE_{name.upper()}" for name in (*type(config).model_fields, "fonts")}
    for name in sorted(os.environ):
        if name.startswith("STEPTHREE_") and name not in known:
            yield "note", f"{name} is no setting, and has no effect."


def _device(config: "Config") -> Lines:
    from stepthree_worker.devices import assign_devices, find_gpus

    gpus = find_gpus()
    counts = Counter(device.name for device in assign_devices(config.workers, gpus))
    processes = ", ".join(f"{count} on {name}" for name, count in counts.items()) or "none"
    yield "ok", f"GPUs that torch can use: {len(gpus)}. Worker processes for this machine: {processes}."


def _database(deployment: "Deployment") -> Lines:
    from stepthree_backend.jobs.workers import count_workers

    with deployment.transaction() as db:
        workers = count_workers(db, deployment.config)
        if deployment.config.database_url:
            yield "ok", "PostgreSQL answers, and is set up for this release."
        elif (state := db.connection().exec_driver_sql("PRAGMA quick_check").scalar()) == "ok":
            yield "ok", "SQLite is sound, and set up for this release."
        else:
            yield "FAIL", f"SQLite is damaged: {state}. Restore a backup."
    if workers:
        yield "ok", f"Workers alive: {workers}."
    else:
        yield "note", "No worker is alive. `stepthree serve` and `stepthree worker` start them."


def _disk(config: "Config") -> Lines:
    with TemporaryFile(dir=config.data, buffering=0) as probe:
        probe.write(b"probe")
    free = shutil.disk_usage(config.data).free
    yield (
        "ok" if free > LOW_DISK_BYTES else "note",
        f"The data folder is writable, with {free / 1e9:,.1f} GB free.",
    )


def _privacy(config: "Config") -> Lines:
    from stepthree_backend.files.privacy import open_to_others

    paths = open_to_others(config.data)
    for path in paths:
        yield "FAIL", f"Other users have access to {path}. As its owner, run `stepthree migrate` to end that."
    if not paths:
        yield "ok", "The data folder and what it holds are open to their owner only."


def _queue(config: "Config") -> Lines:
    from stepthree_worker.broker import CeleryQueue, create_celery

    waiting = CeleryQueue(create_celery(config)).size()
    yield "ok", f"{'Redis' if config.redis_url else 'The SQLite queue'} answers. Jobs waiting: {waiting}."


def _files(deployment: "Deployment") -> Lines:
    from stepthree_backend.upkeep.integrity import check_files

    count, faults = check_files(deployment)
    yield from (("FAIL", fault) for fault in faults)
    yield "ok", f"Stored files that match their hashes: {count - len(faults):,} of {count:,}."


def _logs(deployment: "Deployment") -> Lines:
    from stepthree_backend.upkeep.integrity import check_logs

    count, faults = check_logs(deployment)
    yield from (("FAIL", fault) for fault in faults)
    yield "ok", f"Cases whose log is intact: {count - len(faults):,} of {count:,}."
