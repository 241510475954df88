"""Two phones send photos to a session while two teachers correct it. All note what was accepted."""

import random
import threading
import time
from collections import Counter, defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx

from tests.support import accounts
from tests.support.api import Api, Course, Session
from tests.support.faces import class_pixels, encoded

# The students, by their place on the roster.
MARKED_BY = ((0, 1), (2, 3))
CONTESTED, LEFT_TO_THE_MODEL, WITHOUT_CONSENT, NEVER_THERE = 4, 5, 6, 7
STATUSES = ("present", "late", "excused", "absent")
PATIENCE_SECONDS = 600


@dataclass
class Acknowledged:
    """Of one session."""

    session: Session
    # The file of each photo, by its id.
    photos: dict = field(default_factory=dict)
    deleted: set = field(default_factory=set)
    # Files whose sender gave up. Each may be there once, or not at all.
    abandoned: list = field(default_factory=list)
    # The statuses that were set, in order, by (teacher, student).
    marks: dict = field(default_factory=lambda: defaultdict(list))
    # The student's id, or None, by the face's.
    names: dict = field(default_factory=dict)
    to_name: deque = field(default_factory=deque)


class Load:
    def __init__(self, cluster, seed):
        self._urls, self._seed = [gateway.url for gateway in cluster.gateways], seed
        self.course = Course(Api(self._urls[0]), 8, enrol=False)
        for person in set(range(8)) - {WITHOUT_CONSENT}:
            self.course.enrol(person)
        self._teachers = [accounts.key(self.course.api, ["read", "attend"]) for _ in MARKED_BY]
        self.sessions, self.replies = [], Counter()
        self._counting, self._stopping = threading.Lock(), threading.Event()
        self.start_session()

    def start_session(self):
        self.sessions.append(Acknowledged(self.course.session()))

    @contextmanager
    def running(self):
        steps = [(step, who) for step in (self._photograph, self._correct) for who in (0, 1)]
        with ThreadPoolExecutor(len(steps)) as pool:
            workers = [pool.submit(self._repeat, *each) for each in steps]
            try:
                yield
            finally:
                self._stopping.set()
        for worker in workers:
            worker.result()

    def _repeat(self, step, teacher):
        rng = random.Random(f"{self._seed} {step.__name__} {teacher}")
        while not self._stopping.wait(rng.uniform(0, 1)):
            began = time.monotonic()
            step(teacher, rng, self.sessions[-1])
            # On a slow machine the load must leave the parts time to start.
            self._stopping.wait(min(time.monotonic() - began, 3))

    def _photograph(self, teacher, rng, noted):
        pixels = class_pixels(*rng.sample(range(WITHOUT_CONSENT), 2), WITHOUT_CONSENT).copy()
        pixels[:4, :4].flat = list(rng.randbytes(48))
        data, path = encoded(pixels), f"{noted.session.path}/photos"
        patient = rng.random() < 0.7
        reply = self._send(teacher, rng, "POST", path, patient, files={"file": ("photo", data)})
        if reply is None:
            noted.abandoned.append(data)
            return
        photo = reply.json()
        if rng.random() < 0.1:
            self._send(teacher, rng, "DELETE", f"/photos/{photo['id']}")
            noted.deleted.add(photo["id"])
            return
        noted.photos[photo["id"]] = data
        if photo["faces"]:
            noted.to_name.append(max(photo["faces"], key=lambda face: face["box"][0])["id"])

    def _correct(self, teacher, rng, noted):
        if rng.random() < 0.3:
            try:
                face = noted.to_name.popleft()
            except IndexError:
                return
            name = rng.choice([self.course.ids[WITHOUT_CONSENT], None])
            self._send(teacher, rng, "PUT", f"/faces/{face}/student", json={"student_id": name})
            noted.names[face] = name
            return
        student = rng.choice([*MARKED_BY[teacher], CONTESTED])
        marks = noted.marks[teacher, student]
        status = rng.choice([each for each in STATUSES if [each] != marks[-1:]])
        path = f"{noted.session.path}/attendance/{self.course.ids[student]}"
        self._send(teacher, rng, "PUT", path, json={"status": status})
        marks.append(status)

    def _send(self, teacher, rng, method, path, patient=True, **content):
        """Tries either gateway until one says yes, as the app does. The impatient try once."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            url = f"{rng.choice(self._urls)}/v1{path}"
            try:
                reply = self._teachers[teacher].request(method, url, **content)
                status = reply.status_code
            except httpx.TransportError:
                status = "none"
            with self._counting:
                self.replies[status] += 1
            if status in (200, 201, 202, 204) or (status, method) == (404, "DELETE"):
                return reply
            assert status in ("none", 500, 503), f"{method} {path}: {status} {reply.text}"
            if not patient:
                return None
            time.sleep(0.5)
        raise AssertionError(f"{method} {path} was never acknowledged")
