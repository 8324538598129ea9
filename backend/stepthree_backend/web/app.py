"""The web application, with the API. The pages are mounted on it by whoever serves it."""

from importlib.metadata import version
from typing import Literal
from urllib.parse import urlsplit

from fastapi import FastAPI
from starlette.middleware.trustedhost import TrustedHostMiddleware

from stepthree_backend.config import LOOPBACK_NAMES
from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.workers import count_workers
from stepthree_backend.schemas import View
from stepthree_backend.web.api import (
    accounts,
    analyses,
    audit,
    cases,
    custody,
    datasets,
    jobs,
    reports,
    sign_in,
)
from stepthree_backend.web.errors import handle_errors
from stepthree_backend.web.guard import Guard
from stepthree_backend.web.routing import PROBLEMS


class Health(View):
    status: Literal["ok"]
    workers: int


def create_app(deployment: Deployment) -> FastAPI:
    app = FastAPI(
        title="Step Three",
        version=version("stepthree"),
        # The built-in documentation pages load scripts from a CDN, and telemetry can carry request bodies.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.deployment = deployment
    handle_errors(app)
    config = deployment.config
    hosts = [*LOOPBACK_NAMES, *config.allowed_hosts, urlsplit(config.base_url).hostname or "localhost"]
    app.add_middleware(Guard)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)

    for domain in (sign_in, accounts, cases, custody, datasets, analyses, reports, audit, jobs):
        app.include_router(domain.router, prefix="/api/v1", responses=PROBLEMS)

    @app.get("/healthz", tags=["service"], responses={503: PROBLEMS[503]})
    def health() -> Health:
        """Whether the server and its database answer, and how many workers are alive."""
        with deployment.transaction() as db:
            return Health(status="ok", workers=count_workers(db, config))

    return app
