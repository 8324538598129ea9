"""Caddy with the shipped configuration, and the provider Glewlwyd, both on loopback."""

import os
import socket
import sqlite3
import ssl
import subprocess
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import httpx
from joserfc.jwk import RSAKey

from tests.support.api import PASSWORD
from tests.support.services import find_program, free_port
from tests.support.waiting import PATIENCE, wait_for

ROOT = Path(__file__).resolve().parents[2]


class Program:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()

    def start(self, *command, **variables):
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | variables)
        wait_for(self._listens, f"{command[0]} to start")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def _listens(self):
        assert self.process.poll() is None, self.log
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Caddy(Program):
    def __init__(self, folder):
        super().__init__(folder)
        self.url, self.upstream = f"https://localhost:{self.port}", free_port()

    def __enter__(self):
        """Only the listening differs from what is shipped: on loopback alone, and not on port 80."""
        here = "admin off\n\tdefault_bind 127.0.0.1\n\tauto_https disable_redirects"
        (self.folder / "Caddyfile").write_text(
            (ROOT / "deploy/Caddyfile").read_text().replace("admin off", here)
        )
        self.start(
            *(find_program("caddy"), "run", "--config", self.folder / "Caddyfile"),
            STEPTHREE_PUBLIC_URL=self.url,
            STEPTHREE_PORT=str(self.upstream),
            XDG_DATA_HOME=str(self.folder),
            XDG_CONFIG_HOME=str(self.folder),
        )
        wait_for(lambda: "certificate obtained" in self.log, "a certificate")
        self.tls = ssl.create_default_context(cafile=self.folder / "caddy/pki/authorities/local/root.crt")
        return self


class Glewlwyd(Program):
    CLIENT, SECRET = "step-three", "a-client_s.secret~"

    def __init__(self, folder, redirect_uri):
        super().__init__(folder)
        self.url, self.redirect_uri = f"http://127.0.0.1:{self.port}", redirect_uri
        self.issuer = f"{self.url}/api/oidc"

    def __enter__(self):
        program = find_program("glewlwyd")
        with closing(sqlite3.connect(self.folder / "db")) as database:
            database.executescript(
                Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3").read_text()
            )
            # Its default of 150,000 rounds for each password would only slow the tests.
            database.execute(
                "UPDATE g_user_module_instance SET gumi_parameters = "
                "json_set(gumi_parameters, '$.\"pbkdf2-iterations\"', 1000)"
            )
            database.commit()
        modules = {"user": "user", "client": "client", "user_auth_scheme": "scheme", "plugin": "plugin"}
        settings = [
            f'port={self.port}; bind_address="127.0.0.1"; external_url="{self.url}"; api_prefix="api"',
            'login_url="login.html"; log_mode="console"; log_level="INFO"; cookie_secure=0',
            'admin_scope="g_admin"; profile_scope="g_profile"; hash_algorithm="SHA512"',
            *(f'{kind}_module_path="/usr/lib/glewlwyd/{folder}"' for kind, folder in modules.items()),
            f'database={{ type="sqlite3"; path="{self.folder / "db"}"; }}',
        ]
        (self.folder / "conf").write_text(";\n".join([*settings, ""]))
        self.start(program, f"--config-file={self.folder / 'conf'}")
        self.admin = self.session("admin", "password")
        key = RSAKey.generate_key(2048)
        parameters = {
            **{"iss": self.issuer, "jwt-type": "rsa", "jwt-key-size": "256", "jwks-show": True},
            **{"key": key.as_pem(private=True).decode(), "cert": key.as_pem(private=False).decode()},
            **{"auth-type-code-enabled": True, "pkce-allowed": True, "pkce-required": True},
            **{"subject-type": "public", "name-claim": "mandatory", "email-claim": "mandatory"},
        }
        self._add("mod/plugin", module="oidc", name="oidc", display_name="OIDC", parameters=parameters)
        self._add(
            "client",
            client_id=self.CLIENT,
            password=self.SECRET,
            confidential=True,
            redirect_uri=[self.redirect_uri],
            authorization_type=["code"],
            token_endpoint_auth_method=["client_secret_basic"],
            scope=[],
        )
        return self

    def session(self, username, password=PASSWORD):
        client = httpx.Client(base_url=f"{self.url}/api", trust_env=False, timeout=PATIENCE, verify=False)
        client.post("/auth/", json={"username": username, "password": password}).raise_for_status()
        return client

    def new_person(self, name="Sam Firm", email="sam@example.com"):
        """Signed in at the provider, and having consented to this client."""
        username = uuid4().hex[:8]
        self._add("user", username=username, name=name, email=email, password=PASSWORD, scope=["openid"])
        person = self.session(username)
        person.put(f"/auth/grant/{self.CLIENT}", json={"scope": "openid"}).raise_for_status()
        return person

    def approve(self, person, authorization_url):
        """Where the provider sends the person once they press Continue on its page."""
        assert authorization_url.startswith(self.issuer)
        onward = person.get(f"{authorization_url}&g_continue").headers["location"]
        assert "code" in parse_qs(urlsplit(onward).query), (onward, self.log)
        return onward

    def _add(self, kind, **fields):
        response = self.admin.post(f"/{kind}/", json={"enabled": True} | fields)
        assert response.is_success, (response.text, self.log)
