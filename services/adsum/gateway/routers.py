"""Every router that the gateway serves."""

from adsum.gateway.attendance import endpoints as attendance
from adsum.gateway.courses import endpoints as courses
from adsum.gateway.leave import endpoints as leave
from adsum.gateway.photos import endpoints as photos
from adsum.gateway.reports import endpoints as reports
from adsum.gateway.roster import endpoints as roster
from adsum.gateway.sessions import endpoints as sessions
from adsum.gateway.students import endpoints as students
from adsum.gateway.system import endpoints as system
from adsum.gateway.templates import endpoints as templates
from adsum.gateway.timetables import endpoints as timetables

ROUTERS = [
    system.probes,
    system.router,
    courses.router,
    roster.router,
    students.router,
    templates.router,
    timetables.router,
    sessions.router,
    photos.router,
    attendance.router,
    leave.router,
    reports.router,
]
