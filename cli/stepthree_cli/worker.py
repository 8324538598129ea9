"""`stepthree worker`."""

from typing import Annotated

import typer

from stepthree.records.errors import InputError
from stepthree_cli.deployments import DataOption, WorkersOption, on_stop_signals, open_deployment, read_config


def worker(
    data: DataOption = None,
    workers: WorkersOption = None,
    check: Annotated[
        bool,
        typer.Option("--check", help="Start nothing; exit with 1 if no worker on this machine is alive."),
    ] = False,
) -> None:
    """Run workers for a server, until Ctrl-C.

    On another machine they need the server's STEPTHREE_DATABASE_URL and STEPTHREE_REDIS_URL, and its data
    folder on a shared volume.

    Example:
    stepthree worker --data cases --workers 4
    """
    config = read_config(data=data, workers=workers)
    if check:
        from stepthree_backend.jobs.workers import count_workers_here

        with open_deployment(config) as deployment:
            alive = count_workers_here(deployment)
        typer.echo(f"Workers alive on this machine: {alive}.")
        raise typer.Exit(0 if alive else 1)
    if config.workers == 0:
        raise InputError("With 0 workers there is nothing to run. Give --workers 1 or more.")
    if config.database_url and not config.redis_url:
        raise InputError("With PostgreSQL, a worker needs the server's STEPTHREE_REDIS_URL too.")

    from stepthree_backend.logs import configure_logs
    from stepthree_backend.upkeep.integrity import holds_its_files
    from stepthree_worker.supervisor import Supervisor

    with open_deployment(config) as deployment:
        if not holds_its_files(deployment):
            raise InputError(f"{config.data} lacks the cases' files. Give --data the server's data folder.")
        configure_logs(config.log_level)
        supervisor = Supervisor(deployment)
        on_stop_signals(lambda *_: supervisor.stopping.set())
        supervisor.start()
        typer.echo(f"Working on the cases in {config.data}. Ctrl-C stops.")
        while supervisor.is_alive():
            supervisor.join(0.5)  # On Windows, Ctrl-C does not interrupt an endless wait.
