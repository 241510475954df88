"""An upload sent by hand, so that it can stop half-way."""

from http.client import HTTPConnection

import httpx


class HalfUpload:
    def __init__(self, api, path, data):
        request = api.build_request("POST", path, files={"file": ("upload", data)})
        body = request.read()
        self._rest = body[len(body) // 2 :]
        self._connection = HTTPConnection(request.url.host, request.url.port, timeout=90)
        self._connection.request("POST", request.url.path, body[: len(body) // 2], request.headers)

    def finish(self):
        self._connection.send(self._rest)
        return self.reply()

    def reply(self):
        reply = self._connection.getresponse()
        return httpx.Response(reply.status, content=reply.read())

    def close(self):
        self._connection.close()
