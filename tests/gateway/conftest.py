import pytest

from tests.gateway.programs import Caddy, Glewlwyd
from tests.gateway.visiting import Visitor
from tests.support.api import ADMIN, PASSWORD, Api, ok
from tests.support.deployments import opened, sql
from tests.support.server import Server


@pytest.fixture(scope="package")
def proxy(tmp_path_factory):
    with Caddy(tmp_path_factory.mktemp("proxy")) as running:
        yield running


@pytest.fixture(scope="package")
def provider(proxy, tmp_path_factory):
    with Glewlwyd(tmp_path_factory.mktemp("provider"), f"{proxy.url}/sso/return") as running:
        yield running


@pytest.fixture(scope="package")
def server(proxy, provider, tmp_path_factory):
    settings = {"port": proxy.upstream, "public_url": proxy.url, "oidc_issuer": provider.issuer}
    settings |= {"oidc_client_id": provider.CLIENT, "oidc_client_secret": provider.SECRET}
    with Server(tmp_path_factory.mktemp("gateway") / "data", workers=0, **settings) as running:
        yield running


@pytest.fixture(scope="package")
def stored(server):
    with opened(server.data, server.settings) as deployment:
        yield deployment


@pytest.fixture(scope="package")
def api(server, proxy):
    """The administrator's, past the proxy, with a token that no rule of signing in ends."""
    direct = Api(f"http://127.0.0.1:{proxy.upstream}")
    token = server.setup_url.partition("=")[2]
    first = direct.enter("setup", token=token, name="Administrator", email=ADMIN, password=PASSWORD)
    return Api(direct.url, ok(first.post("/tokens", json={"name": "Tests"}))["token"])


@pytest.fixture
def visitor(api, stored, proxy, provider):
    """Makes browsers. Afterwards a password is enough again, and nobody is throttled."""
    yield lambda address="127.0.0.1": Visitor(proxy, provider, address)
    ok(api.put("/sign-in-rule", json={"requires": "password"}))
    sql(stored, "DELETE FROM sign_in_attempts")
