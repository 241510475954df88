"""Folders of one folder a person, as the papers' commands read them."""

from PIL import Image

from tests.support.faces import people


def write_people(folder, persons, pictures=4):
    for person in persons:
        (folder / f"s{person}").mkdir(parents=True)
        for number, pixels in enumerate(people()[person][:pictures]):
            Image.fromarray(pixels).convert("L").save(folder / f"s{person}" / f"{number}.pgm")
    return folder
