"""`python -m benchmarks.review_page`: how soon a hall's review page can be used, on loopback."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.installation import enrol_classes, installation, write_orl_classes
from tests.support import accounts
from tests.support.browser import Phone, running_chromium

RUNS = 7
MEASURES = "from Today", "new tab, empty cache", "new tab, app cached", "marking one student"

# The page's clock when the photo, its boxes, every face on the screen and the button that closes
# the register have been painted.
WATCH = """window.usable = new Promise((resolve) => {
  const onScreen = (face) => face.getBoundingClientRect().top < innerHeight;
  function look() {
    const photo = document.querySelector(".stage > img");
    const faces = [...document.querySelectorAll(".question .face, .faces .face")].filter(onScreen);
    const images = [photo, ...faces.flatMap((face) => [...face.querySelectorAll("img")])];
    const drawn = document.querySelector(".box") && document.querySelector(".dock .primary");
    if (!drawn || !images.every((image) => image.naturalWidth)) return requestAnimationFrame(look);
    photo.decode().then(() => requestAnimationFrame(() => resolve(performance.now())));
  }
  look();
})"""

OPEN = """async (route) => {
  const start = performance.now();
  location.hash = route;
  return (await usable) - start;
}"""

# Milliseconds from marking a student until the register shows it.
MARK = """() => new Promise((resolve) => {
  const start = performance.now();
  const painted = () => resolve(performance.now() - start);
  const shown = () => requestAnimationFrame(() => setTimeout(painted));
  new MutationObserver(shown).observe(document.querySelector(".dock"), { childList: true });
  document.querySelector(".register .soft").click();
})"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=Path, help="By default, classes composed from ORL.")
    parser.add_argument("--sqlite", action="store_true")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        installation(not options.sqlite) as server,
        running_chromium() as browser,
    ):
        if not options.classes:
            write_orl_classes(Path(folder))
        api = server.api
        (hall,) = enrol_classes(api, options.classes or Path(folder))["hall"]
        admin, times = accounts.admin(api), []
        for _ in range(RUNS):
            route = f"/sessions/{hall.new_session(api)}"
            faces = api.call("POST", f"{route}/photos", file=hall.photos[0])["faces"]
            phone = Phone(browser, server.url, device_scale_factor=2)
            phone.page.add_init_script(WATCH)
            phone.sign_in(api, admin).sees("Not on the timetable?")
            inside = phone.page.evaluate(OPEN, route)
            phone.context.new_cdp_session(phone.page).send("Network.clearBrowserCache")
            first, again = (_load(phone, route) for _ in range(2))
            times.append((inside, first, again, phone.page.evaluate(MARK)))
            assert not phone.errors, phone.errors
            phone.context.close()
        print(f"Chromium {browser.version}, {len(faces)} faces, {RUNS} runs")
        for name, each in zip(MEASURES, zip(*times, strict=True), strict=True):
            print(f"{name}: median {median(each):.0f} ms, slowest {max(each):.0f} ms")


def _load(phone: Phone, route: str) -> float:
    phone.page.goto("about:blank")
    phone.open(route)
    return phone.page.evaluate("usable")


if __name__ == "__main__":
    main()
