"""Sends a rule's request as one caller, and judges the reply."""

import json
from dataclasses import dataclass, field

from tests.access.rule import OPEN, OWN, STUDENT, Rule
from tests.access.world import PLACEHOLDER
from tests.support.api import Api

# The test undoes whatever a request with this header did.
REHEARSAL = "X-Rehearsal"
# What all of a course's students may name in their own routes.
CLASS_THINGS = {"course_id", "session_id", "photo_id", "face_id"}


@dataclass
class Step:
    name: str
    method: str
    path: str
    rule: Rule

    def __str__(self):
        return f"{self.name} ({self.method} {self.path})"

    @property
    def template(self):
        return PLACEHOLDER.sub(lambda found: self.rule.path.get(found[1], found[0]), self.path)

    @property
    def aims(self):
        """The names of the course's things that the request names."""
        request = json.dumps([self.template, self.rule.body, self.rule.query])
        return {name for name in PLACEHOLDER.findall(request) if name.endswith("_id")}

    def send(self, world, client, rehearse=False):
        rule = self.rule
        return client.request(
            self.method,
            world.gateway.url + world.fill(self.template),
            json=world.fill(rule.body),
            params=world.fill(rule.query),
            files=rule.file and {"file": ("upload", rule.file())},
            headers={REHEARSAL: "1"} if rehearse else None,
        )


@dataclass
class Walker:
    client: Api
    # What no reply to them may hold.
    secrets: set[str]
    # Their permissions in the world's course.
    holds: set[str] = field(default_factory=set)
    # Their permissions in another course, on whose roster they have put student 0.
    borrows: set[str] = field(default_factory=set)
    # Which of the course's students they are.
    student: int | None = None
    anonymous: bool = False

    def may(self, step):
        needs = step.rule.needs
        if needs == OPEN or self.anonymous:
            return needs == OPEN
        if needs == OWN or needs in self.holds:
            return True
        if self.student == 0 and (needs == STUDENT or step.rule.or_student):
            return True
        if needs == STUDENT:
            return step.aims <= (CLASS_THINGS if self.student else set())
        return needs in self.borrows and step.aims - {"template_id"} == {"student_id"}

    def faults(self, world, step):
        may = self.may(step)
        # What they may rightly do to the course must not count as damage.
        belongs = self.holds or self.student is not None or (self.borrows and step.aims)
        reply = step.send(world, self.client, rehearse=step.rule.signs_out or (may and belongs))
        refusals = {401} if self.anonymous else {403, 404}
        if reply.status_code >= 500 or not (may or reply.status_code in refusals):
            yield f"{step} answered {reply.status_code}"
        # A refusal may quote what the caller sent.
        sent = "" if reply.is_success else repr(world.fill([step.template, step.rule.body]))
        shown = reply.text + str(reply.headers)
        if leaked := [each for each in self.secrets if each in shown and each not in sent]:
            names = {str(value): name for name, value in world.things.items()}
            yield f"{step} showed {[names.get(each, each) for each in leaked]}"
