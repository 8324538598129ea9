"""`stepthree serve`."""

import mimetypes
import socket
import webbrowser
from threading import Thread
from typing import Annotated

import typer

from stepthree.records.errors import InputError
from stepthree_cli.deployments import DataOption, WorkersOption, on_stop_signals, open_deployment, read_config

STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
"""Windows's registry often says otherwise, and a browser then refuses the file."""


def serve(
    data: DataOption = None,
    port: Annotated[int | None, typer.Option(help="0 picks a free one.", show_default="8000")] = None,
    workers: WorkersOption = None,
    host: Annotated[
        str | None,
        typer.Option(
            help="The address to listen on. Beyond loopback, give --allow-host.", show_default="127.0.0.1"
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name by which other machines reach this one.", metavar="NAME")
    ] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the dashboard in the browser.")] = False,
) -> None:
    """Serve the dashboard and the API, with workers, until Ctrl-C.

    While there is no account, it prints a one-use link that creates the first.

    Example:
    stepthree serve --data cases --port 8000
    """
    config = read_config(data=data, port=port, workers=workers, host=host, allowed_hosts=allow_host)
    listener = _listen(config.host, config.port)

    import uvicorn

    from stepthree_backend.accounts.service import issue_setup_link
    from stepthree_backend.files.privacy import open_to_others
    from stepthree_backend.jobs.reconciler import Reconciler
    from stepthree_backend.logs import configure_logs
    from stepthree_backend.web.app import create_app
    from stepthree_frontend.site import mount
    from stepthree_worker.broker import CeleryQueue, create_celery
    from stepthree_worker.stand_in import start_stand_ins
    from stepthree_worker.supervisor import Supervisor

    config = config.model_copy(update={"port": listener.getsockname()[1]})
    with listener, open_deployment(config, migrate=True) as deployment:
        configure_logs(config.log_level)
        for suffix, kind in STATIC_TYPES.items():
            mimetypes.add_type(kind, suffix)
        app = create_app(deployment)
        mount(app)
        server = uvicorn.Server(
            uvicorn.Config(
                app, log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=3
            )
        )
        on_stop_signals(server.handle_exit)
        threads = Supervisor(deployment), Reconciler(deployment, CeleryQueue(create_celery(config)))
        for path in open_to_others(config.data):
            typer.echo(f"Other users have access to {path}, and that could not be changed.", err=True)
        if link := issue_setup_link(deployment):
            typer.echo(f"Create the first account with this link, which works once:\n\n    {link.url}\n")
        start_stand_ins(deployment)
        for thread in threads:
            thread.start()
        if open_browser:
            Thread(target=webbrowser.open, args=[link.url if link else config.base_url], daemon=True).start()
        try:
            typer.echo(
                f"Step Three is at {config.base_url}, with its data in {config.data}. Ctrl-C stops it."
            )
            server.run([listener])
        finally:
            for thread in threads:
                thread.stop()


def _listen(host: str, port: int) -> socket.socket:
    # The protocol is named because asyncio turns off Nagle's 40 ms delay only on sockets that name it.
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP)
    # On Windows, SO_REUSEADDR would let a second server take the port from this one.
    listener.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
    try:
        listener.bind((host, port))
        listener.listen()
    except OSError as error:
        listener.close()
        raise InputError(
            f"Cannot listen on {host}, port {port} ({error.strerror}). Choose another with --port or --host."
        ) from None
    return listener
