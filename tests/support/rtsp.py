"""A network camera on loopback: H.264 in RTP (RFC 6184), interleaved in RTSP (RFC 2326)."""

import re
import socketserver
import struct
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import count

import av
import numpy as np

RATE, MAX_PAYLOAD = 10, 1400
SDP = (
    "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=Room\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\n"
    "a=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1\r\na=control:video\r\n"
)


class Camera(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Viewer)
        self.url = f"rtsp://user:a-secret@127.0.0.1:{self.server_address[1]}/room"
        self.units, self.viewers, self.epoch = [], 0, 0

    def show(self, pixels):
        encoder = av.CodecContext.create("libx264", "w")
        encoder.height, encoder.width, _ = pixels.shape
        encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, RATE)
        encoder.options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "18"}
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
        stream = b"".join(map(bytes, [*encoder.encode(frame), *encoder.encode()]))
        self.units = re.split(b"\0?\0\0\1", stream)[1:]

    def hang_up(self):
        self.epoch += 1


class Viewer(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            while (method := self.answer()) not in (None, "PLAY"):
                pass
            if method:
                self.play()

    def answer(self):
        request = "".join(line.decode() for line in iter(self.next_line, b""))
        if not request:
            return None
        method, body = request.split()[0], ""
        lines = ["RTSP/1.0 200 OK", re.search(r"CSeq: \d+", request)[0], "Session: 1"]
        if method == "DESCRIBE":
            body = SDP
            lines += ["Content-Type: application/sdp", f"Content-Length: {len(body)}"]
        if method == "SETUP":
            lines.append("Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
        self.wfile.write("\r\n".join([*lines, "", body]).encode())
        return method

    def next_line(self):
        return self.rfile.readline().lstrip(b"\r\n")

    def play(self):
        camera, numbers = self.server, count()
        epoch = camera.epoch
        camera.viewers += 1
        for frame in count():
            if camera.epoch != epoch:
                return
            payloads = [payload for unit in camera.units for payload in fragments(unit)]
            for left, payload in zip(range(len(payloads), 0, -1), payloads, strict=True):
                marker, stamp = 128 * (left == 1), frame * 90000 // RATE
                header = struct.pack(">BBHII", 128, 96 | marker, next(numbers) % 2**16, stamp, 1)
                self.wfile.write(b"$\0" + struct.pack(">H", 12 + len(payload)) + header + payload)
            time.sleep(1 / RATE)


def fragments(unit):
    if len(unit) <= MAX_PAYLOAD:
        yield unit
        return
    for start in range(1, len(unit), MAX_PAYLOAD):
        flags = 128 * (start == 1) | 64 * (start + MAX_PAYLOAD >= len(unit))
        yield bytes([unit[0] & 224 | 28, flags | unit[0] & 31]) + unit[start : start + MAX_PAYLOAD]


@contextmanager
def network_camera():
    with Camera() as camera:
        threading.Thread(target=camera.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield camera
        finally:
            camera.hang_up()
            camera.shutdown()
