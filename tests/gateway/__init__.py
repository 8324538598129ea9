"""A server as a firm runs it: behind a real TLS proxy, with a real OpenID Connect provider."""
