from functools import cache

from tests.access.rule import ATTEND, MANAGE, Rule
from tests.support.faces import people
from tests.support.videos import close_up, video_of


@cache
def clip(frames=2):
    return video_of([close_up(people()[0][0])] * frames)


def video_of_another_session(world):
    """Its job marks students whenever it runs, so it is kept out of the walk's own session."""
    return world.make(f"{world.course.session().path}/videos", file=clip())


THINGS = {"video_id": video_of_another_session}

RULES = {
    "add_portrait_video": Rule(MANAGE, file=clip),
    "add_video": Rule(ATTEND, file=lambda: clip(3)),
    "list_videos": Rule(ATTEND),
    "get_video": Rule(ATTEND),
    "delete_video": Rule(ATTEND),
}
