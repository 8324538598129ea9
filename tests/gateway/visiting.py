"""A browser without scripts, and an authenticator app."""

import hmac
import html
import re
import time
from base64 import b32decode

import httpx

from tests.support.api import PASSWORD
from tests.support.waiting import PATIENCE


def code_of(key, steps_ahead=0):
    """By RFC 6238, without the library that the server uses."""
    step = int(time.time()) // 30 + steps_ahead
    digest = hmac.digest(b32decode(key.replace(" ", "")), step.to_bytes(8), "sha1")
    return f"{(int.from_bytes(digest[digest[-1] % 16 :][:4]) & 0x7FFFFFFF) % 10**6:06}"


class Visitor(httpx.Client):
    """It comes through the proxy, from `address`. After each step, `page` is the answer that it ended at."""

    def __init__(self, proxy, provider, address="127.0.0.1"):
        transport = httpx.HTTPTransport(verify=proxy.tls, local_address=address)
        super().__init__(base_url=proxy.url, transport=transport, follow_redirects=True, timeout=PATIENCE)
        self.provider = provider

    def go(self, address):
        self.page = self.get(address)
        return self

    def submit(self, address, **form):
        self.page = self.post(address, data=form)
        assert self.page.request.method == "GET", "a form was answered with a page"
        return self

    def open_link(self, url):
        return self.submit(url.partition("#")[0], token=url)

    def sign_in(self, email, password=PASSWORD, **more):
        return self.submit("/login", email=email, password=password, **more)

    def sign_on(self, person, address="/sso", **form):
        return self.go(self.provider.approve(person, self.set_out(address, **form)))

    def set_out(self, address="/sso", **form):
        return self.submit(address, **form).page.headers["refresh"].removeprefix("0; url=")

    @property
    def place(self):
        return self.page.url.path

    @property
    def text(self):
        return html.unescape(self.page.text)

    @property
    def email(self):
        """Of whoever is signed in."""
        found = re.search(r'class="lead">.*?, (\S+@[\w.]+)', self.get("/account").text)
        return found and found[1]
