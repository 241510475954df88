"""`python -m scripts.screenshot`: makes docs/review.png from the demo's class."""

import io
import re
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from PIL import Image, ImageOps

from adsum.cli.demo import write_demo_class
from benchmarks.installation import installation
from tests.support import accounts
from tests.support.api import Api, Course
from tests.support.browser import Phone, running_chromium

OUT = Path(__file__).parents[1] / "docs" / "review.png"
SCREEN = {"width": 390, "height": 780}
GAP, BACKDROP, EDGE = 24, "#dfe2f3", "#b9bed6"
PICTURES_SHOWN = """async () => {
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const near = (face) => face.checkVisibility({ contentVisibilityAuto: true })
    && face.getBoundingClientRect().bottom > 0 && face.getBoundingClientRect().top < innerHeight;
  const frames = () => [...document.querySelectorAll(".stage, .face")].filter(near);
  while (frames().some((frame) => frame.querySelector("img")?.naturalWidth === 0))
    await new Promise(requestAnimationFrame);
}"""


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as name,
        installation(postgres=False) as server,
        running_chromium() as browser,
    ):
        folder = Path(name)
        write_demo_class(folder)
        course = enrolled_course(server.api, folder)
        course.session(f"{datetime.now(UTC):%Y-%m-%dT%H}:00")
        phone = Phone(browser, server.url, viewport=SCREEN, device_scale_factor=2)
        phone.sign_in(server.api, accounts.teacher(course)).sees("Take photo")
        phone.give_file(re.compile("^Take photo of"), (folder / "class.jpg").read_bytes())
        phone.sees("Matched")
        phone.sees_no("Finding faces")
        screens = [picture_of(phone)]
        phone.tap("Zoom in", "Zoom in")
        screens.append(picture_of(phone))
        phone.page.get_by_role("heading", name="Register").evaluate("it => it.scrollIntoView()")
        screens.append(picture_of(phone))
        assert not phone.errors, phone.errors
    side_by_side(screens).quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3).save(
        OUT, optimize=True
    )


def enrolled_course(api: Api, folder: Path) -> Course:
    course = Course(api, students=0, timezone="UTC")
    api.call("POST", f"{course.path}/roster", file=(folder / "roster.csv").read_bytes())
    for path in sorted((folder / "portraits").iterdir()):
        api.call("PUT", f"/students/{path.stem}/consent", {"granted": True})
        api.call("POST", f"/students/{path.stem}/photos", file=path.read_bytes())
    return course


def picture_of(phone: Phone) -> Image.Image:
    phone.page.evaluate(PICTURES_SHOWN)
    screen = Image.open(io.BytesIO(phone.page.screenshot())).convert("RGB")
    return ImageOps.expand(screen.resize(tuple(SCREEN.values()), Image.Resampling.LANCZOS), 1, EDGE)


def side_by_side(screens: list[Image.Image]) -> Image.Image:
    width, height = screens[0].size
    sheet = Image.new("RGB", (len(screens) * (width + GAP) + GAP, height + 2 * GAP), BACKDROP)
    for place, screen in enumerate(screens):
        sheet.paste(screen, (GAP + place * (width + GAP), GAP))
    return sheet


if __name__ == "__main__":
    main()
