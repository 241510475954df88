"""Stands between the gateways and the S3 server, and can act as if that were away or full."""

import threading
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_FULL = b"<Error><Code>InsufficientStorage</Code><Message>No room.</Message></Error>"


class Relay(ThreadingHTTPServer):
    """`state` is "well", "away", "full", or "mute": it does as asked, and the reply is lost."""

    def __init__(self, upstream_port):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream_port, self.state = upstream_port, "well"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        state, self.close_connection = self.server.state, True
        with suppress(OSError, HTTPException):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if state == "full" and self.command == "PUT":
                self.answer(507, _FULL)
            elif state != "away":
                with closing(HTTPConnection("127.0.0.1", self.server.upstream_port)) as upstream:
                    upstream.request(self.command, self.path, body, self.headers)
                    reply = upstream.getresponse()
                    if state != "mute":
                        self.answer(reply.status, reply.read())

    do_GET = do_PUT = do_DELETE = relay  # noqa: N815

    def answer(self, status, body):
        self.send_response_only(status)
        self.send_header("Content-Length", len(body))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)
