"""A course with one of everything, which the walk's callers try to see and change."""

import re
import uuid

from tests.access.rule import all_things
from tests.support import accounts
from tests.support.api import Course

PLACEHOLDER = re.compile(r"\{(\w+)(?::\w+)?\}")


class World:
    """`api` is the admin key's client. `teacher` and `student` (number 0) are signed in."""

    def __init__(self, gateway, api):
        self.gateway, self.api = gateway, api
        self.secret = f"secret{uuid.uuid4().hex}"
        self.course = Course(api, students=2, name=self.secret)
        self.teacher = accounts.teacher(self.course)
        self.student = accounts.student(self.course, 0)
        self.session = self.course.session(title=self.secret)
        self.photo = self.session.photograph(0, 1, 2)
        self._makers = all_things()
        self.things = {
            "course_id": self.course.id,
            "student_id": self.course.ids[0],
            "session_id": self.session.id,
            "photo_id": self.photo["id"],
            "face_id": self.photo["faces"][0]["id"],
        }
        for name in self._makers:
            self[name]

    def __getitem__(self, name):
        if name not in self.things:
            self.things[name] = self._makers[name](self)
        return self.things[name]

    def make(self, path, body=None, **options):
        """The id of what the course's teacher makes by a POST."""
        return self.teacher.call("POST", self.fill(path), self.fill(body), **options)["id"]

    def first(self, path):
        """The id of the first in a list."""
        return self.api.items(self.fill(path))[0]["id"]

    def fill(self, value):
        if isinstance(value, dict):
            return {name: self.fill(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self.fill(each) for each in value]
        if isinstance(value, str):
            return PLACEHOLDER.sub(lambda found: str(self[found[1]]), value)
        return value

    def course_secrets(self):
        ids = {str(each) for name, each in self.things.items() if name.endswith("_id")}
        # A serial number could be in any reply.
        return {each for each in ids if len(each) > 10} | {
            self.secret,
            self.teacher.me["email"],
            *self.course.ids,
        }
