"""`stepthree doctor`."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated, Literal
from uuid import uuid4

import typer

from stepthree.records.errors import InputError
from stepthree_cli.deployments import DataOption, open_deployment, read_config

if TYPE_CHECKING:
    from stepthree_backend.config import Config
    from stepthree_backend.deployment import Deployment

Lines = Iterator[tuple[Literal["ok", "note", "FAIL"], str]]

LOW_DISK_BYTES = 10**9


def doctor(
    data: DataOption = None,
    trial: Annotated[bool, typer.Option(help="Train tiny models and typeset a report.")] = True,
) -> None:
    """Try a tiny job, check the settings, the database and the queue, and hash every stored file again.

    Exits with 1 if anything fails.

    Example:
    stepthree doctor --data cases
    """
    config = read_config(data=data)
    failures = _show("settings", lambda: _settings(config))
    failures += _show("sign-on", lambda: _provider(config))
    if trial:
        failures += _show("trial", _trial)
    try:
        with open_deployment(config) as deployment:
            failures += _show("database", lambda: _database(deployment))
            failures += _show("device", lambda: _device(deployment))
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


def _provider(config: "Config") -> Lines:
    from stepthree_backend.accounts.provider import RETURN_PATH, check_provider

    if config.oidc_issuer:
        check_provider(config)
        yield "ok", f"The provider answers. It must allow the redirect URI {config.base_url}{RETURN_PATH}."


def _trial() -> Lines:
    from stepthree.machine import assign_devices, find_gpus
    from stepthree_worker.supervisor import worker_environment
    from stepthree_worker.trial import PARTS

    [device], waiting = assign_devices(1, find_gpus(), 1), list(PARTS)
    while waiting:
        command = [sys.executable, "-P", "-m", "stepthree_worker.trial", *waiting]
        ended = subprocess.run(
            command, env=worker_environment(device), capture_output=True, text=True, errors="replace"
        )
        begun = [part for part in waiting if part in ended.stdout] or waiting[:1]
        waiting = waiting[len(begun) :]
        yield from (("ok", f"{part} works.") for part in (begun[:-1] if ended.returncode else begun))
        if ended.returncode:
            cause = (ended.stderr.strip() or f"the process ended with status {ended.returncode}").splitlines()
            yield "FAIL", f"{begun[-1]} fails: {cause[-1]}"


def _device(deployment: "Deployment") -> Lines:
    from stepthree.machine import assign_devices, find_gpus
    from stepthree_worker.sizing import most_workers, room_in_database

    gpus = find_gpus()
    devices = assign_devices(deployment.config.workers, gpus, most_workers(deployment))
    counts = Counter(device.name for device in devices)
    processes = ", ".join(f"{count} on {name}" for name, count in counts.items()) or "none"
    yield "ok", f"GPUs that torch can use: {len(gpus)}. Worker processes for this machine: {processes}."
    if (room := room_in_database(deployment)) and len(devices) > room:
        yield "FAIL", f"PostgreSQL has connections for {room} workers here. Raise its max_connections."


def _database(deployment: "Deployment") -> Lines:
    from stepthree_backend.jobs.workers import count_workers
    from stepthree_backend.models.cases import lock_case

    with deployment.transaction() as db:
        lock_case(db, uuid4())  # A write that changes nothing, as every change to a case begins.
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
    from stepthree_backend.files.privacy import has_permission_bits, open_to_others

    if not has_permission_bits():
        yield "note", "Access lists are not checked. See who can open the data folder, under its Properties."
        return
    paths = open_to_others(config.data)
    for path in paths:
        yield "FAIL", f"Other users have access to {path}. As its owner, run `stepthree migrate` to end that."
    if not paths:
        yield "ok", "The data folder and what it holds are open to their owner only."


def _queue(config: "Config") -> Lines:
    from stepthree_worker.broker import QUEUES, CeleryQueue, create_celery

    waiting = sum(map(CeleryQueue(create_celery(config)).size, QUEUES))
    yield (
        "ok",
        f"{'Redis' if config.redis_url else 'The SQLite queue'} answers. Jobs waiting: {waiting}.",
    )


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
