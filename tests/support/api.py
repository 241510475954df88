"""A client of the REST API, and a course to test with."""

import uuid

import httpx

from tests.support.faces import class_photo, portrait

ADMIN_KEY = "the-admin-key-of-the-tests"


class Api(httpx.Client):
    def __init__(self, url, key=ADMIN_KEY):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        super().__init__(base_url=f"{url}/v1", headers=headers, timeout=120, trust_env=False)

    def send_file(self, method, path, body=None, file=None, **params):
        files = None if file is None else {"file": ("upload", file)}
        return self.request(method, path, json=body, files=files, params=params or None)

    def call(self, method, path, body=None, file=None, **params):
        """The JSON of a call that must succeed."""
        reply = self.send_file(method, path, body, file, **params)
        assert reply.is_success, f"{reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def refusal(self, status, method, path, body=None, file=None, **params):
        """The `detail` of a call that must fail with this status."""
        reply = self.send_file(method, path, body, file, **params)
        assert reply.status_code == status, f"{reply.status_code} {reply.text}"
        assert reply.headers["content-type"] == "application/problem+json"
        return reply.json()["detail"]

    def items(self, path, **params):
        """Every page of a list."""
        page = self.call("GET", path, **params)
        rest = self.items(path, **params | {"cursor": page["next"]}) if page["next"] else []
        return page["items"] + rest


class Course:
    """A course whose student `ids[n]` is `faces.people()[n]`. The ids are its own."""

    def __init__(self, api, students=4, enrol=True, **fields):
        self.api = api
        body = {"code": "BIO101", "name": "Biology", "timezone": "Europe/London"} | fields
        self.id = api.call("POST", "/courses", body)["id"]
        self.path = f"/courses/{self.id}"
        prefix = uuid.uuid4().hex[:8]
        self.ids = [f"0{prefix}-{number:03}" for number in range(students)]
        if students:
            rows = [f"{each},Student {each},{each}@example.edu" for each in self.ids]
            roster = "\n".join(["student_id,name,email", *rows]).encode()
            api.call("POST", f"{self.path}/roster", file=roster)
        for person in range(students if enrol else 0):
            self.enrol(person)

    def enrol(self, person):
        self.api.call("PUT", f"/students/{self.ids[person]}/consent", {"granted": True})
        return self.api.call("POST", f"/students/{self.ids[person]}/photos", file=portrait(person))

    def session(self, starts_at="2027-01-11T09:00", **fields):
        body = {"starts_at": starts_at} | fields
        return Session(self, self.api.call("POST", f"{self.path}/sessions", body)["id"])

    def rates(self):
        students = self.api.call("GET", f"{self.path}/report")["students"]
        return {student["student_id"]: student["rate"] for student in students}


class Session:
    def __init__(self, course, session_id):
        self.course, self.api, self.id = course, course.api, session_id
        self.path = f"/sessions/{session_id}"

    def upload(self, data):
        """The photo, with its faces from left to right."""
        photo = self.api.call("POST", f"{self.path}/photos", file=data)
        photo["faces"].sort(key=lambda face: face["box"][0])
        return photo

    def photograph(self, *persons, **options):
        return self.upload(class_photo(*persons, **options))

    def name(self, face, person):
        body = {"student_id": None if person is None else self.course.ids[person]}
        return self.api.call("PUT", f"/faces/{face['id']}/student", body)

    def mark(self, person, status):
        path = f"{self.path}/attendance/{self.course.ids[person]}"
        return self.api.call("PUT", path, {"status": status})

    def do(self, action):
        """Close, reopen or cancel."""
        return self.api.call("POST", f"{self.path}/{action}")

    def records(self):
        records = self.api.call("GET", f"{self.path}/attendance")["records"]
        return {record["student_id"]: record for record in records}

    def statuses(self):
        """In the order of `course.ids`; None for a student who is not on the register."""
        records = self.records()
        return [records.get(each, {}).get("status") for each in self.course.ids]
