"""An upload sent by hand, so that it can stop half-way."""

import threading
from contextlib import suppress
from http.client import HTTPConnection

import httpx


class HalfUpload:
    def __init__(self, api, path, data, first=0.5):
        request = api.build_request("POST", path, files={"file": ("upload", data)})
        body = memoryview(request.read())
        sent = int(len(body) * first)
        self._rest = body[sent:]
        self._connection = HTTPConnection(request.url.host, request.url.port, timeout=90)
        self._connection.request("POST", request.url.path, body[:sent], request.headers)

    def finish(self):
        def send(socket):
            with suppress(OSError):
                socket.sendall(self._rest)

        threading.Thread(target=send, args=(self._connection.sock,), daemon=True).start()
        return self.reply()

    def reply(self):
        reply = self._connection.getresponse()
        return httpx.Response(reply.status, content=reply.read())

    def close(self):
        self._connection.close()
