"""A web server of the tests' own, on loopback, for the gateway's outgoing calls to reach."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network

LOOPBACK = (ip_network("127.0.0.1/32"),)


def allow_loopback(gateway, monkeypatch):
    monkeypatch.setattr(gateway.runtime.settings, "outbound_networks", LOOPBACK)


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: bytes


class Receiver:
    """`answer` turns a request into (status, headers, body); the body may be several chunks."""

    def __init__(self, answer=lambda request: (204, {}, b""), tls=None):
        self.answer, self.requests, self.connections = answer, [], 0
        self._tls, self._server, self.port = tls, None, 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        """After `stop`, it comes back on the same port."""
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), _Handler)
        self._server.receiver, self.port = self, self._server.server_port
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def stop(self, *_):
        self._server.shutdown()
        self._server.server_close()

    __enter__, __exit__ = start, stop


class _Handler(BaseHTTPRequestHandler):
    def setup(self):
        self.server.receiver.connections += 1
        super().setup()

    def serve(self):
        receiver = self.server.receiver
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Received(self.command, self.path, headers, body)
        status, headers, body = receiver.answer(request)
        receiver.requests.append(request)
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    do_GET = do_POST = do_PUT = serve  # noqa: N815

    def log_message(self, *_):
        pass
