import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from adsum.errors import AdsumError
from adsum.training import trainer
from adsum.training.augment import classroom_view
from adsum.training.blends import with_blends
from adsum.training.dataset import Faces
from adsum.training.labels import cleaned_people, split
from adsum.training.landmarker import train_landmarker
from adsum.training.network import Xception5
from adsum.vision.align import KEPT_SIDE, resize
from adsum.vision.arrays import unit
from adsum.vision.decode import encode_jpeg
from tests.support.faces import people


def faces_of(teacher, labels, jpegs=None):
    groups = np.array([f"person {label}" for label in labels])
    return Faces(jpegs or [b""] * len(labels), unit(teacher), np.array(labels), groups)


@pytest.fixture(scope="module")
def faces():
    crops = [resize(p, KEPT_SIDE, KEPT_SIDE) for own in people()[:4] for p in own[:3]]
    labels = np.repeat(range(4), 3)
    teacher = np.random.default_rng(0).normal(size=(4, 128))[labels]
    return faces_of(teacher, labels, [*map(encode_jpeg, crops)])


def test_the_network_is_a_five_block_xception_under_three_million_parameters():
    network = Xception5()
    convolutions = [each for each in network.modules() if isinstance(each, nn.Conv2d)]
    separable = sum(each.groups > 1 for each in convolutions)
    assert len(network.blocks) == 5
    assert (len(convolutions) - 2 * separable, separable) == (5, 9)
    assert sum(isinstance(each, nn.MaxPool2d) for each in network.modules()) == 4
    assert sum(each.numel() for each in network.parameters()) < 3_000_000


def test_training_learns_and_carries_on_from_its_checkpoint(faces, tmp_path):
    torch.manual_seed(0)
    for samples in (16 * 3, 16 * 12):
        trainer.train(Xception5(), faces, faces, trainer.Recipe(samples, 16), tmp_path, False)
    first, last = torch.load(tmp_path / trainer.CHECKPOINT)["points"]
    assert (first[0], last[0]) == (48, 192)
    assert last[1] > first[1] + 0.1


def thumbnails(crops):
    return np.array([resize(crop, 8, 16)[..., 0].ravel() - crop.mean() for crop in crops], "f4")


def test_blends_are_new_people_whom_the_teacher_embeds_once(faces, tmp_path):
    lessons = with_blends(faces, 600, thumbnails, tmp_path)
    blends = lessons.where(~lessons.real)
    assert lessons.where(lessons.real).jpegs == faces.jpegs
    assert len(set(lessons.people)) == 4 + len(set(blends.jpegs)) == 4 + 31
    seen = thumbnails(map(blends.crop, range(31)))
    assert (unit(seen) * unit(blends.teacher)).sum(axis=1).min() > 0.99
    likeness = unit(seen) @ unit(thumbnails(map(faces.crop, range(12)))).T
    assert 0.6 < likeness.max(axis=1).mean() < 0.97
    assert with_blends(faces, 600, None, tmp_path).jpegs == lessons.jpegs


@pytest.mark.parametrize("views", [20, 2000])
def test_real_faces_are_most_of_a_batch_however_many_blends_there_are(faces, tmp_path, views):
    lessons = with_blends(faces, views, thumbnails, tmp_path)
    _, drawn = trainer.Batches(lessons, trainer.Recipe(views, batch=1500))[0]
    assert 0.5 < lessons.real[drawn].mean() < 0.6


@given(st.integers(0, 2**32 - 1))
def test_a_classroom_view_hangs_on_its_seed_alone_and_spares_its_source(seed):
    crop = resize(people()[0][0], KEPT_SIDE, KEPT_SIDE)
    source = crop.copy()
    one, other = (classroom_view(crop, 64, np.random.default_rng(seed)) for _ in range(2))
    assert (one.shape, one.dtype) == ((64, 64, 3), np.uint8)
    assert np.array_equal(one, other)
    assert np.array_equal(crop, source)


def test_a_person_filed_under_two_names_is_never_on_both_sides():
    identities = np.random.default_rng(0).normal(size=(100, 128))
    labels = np.repeat(range(200), 2)
    training, held_out = split(faces_of(identities[labels // 2], labels))
    assert len(training)
    assert (training.teacher @ held_out.teacher.T).max() < 0.9


def test_a_photo_in_the_wrong_folder_is_set_apart():
    labels = np.repeat(range(30), 4)
    teacher = np.random.default_rng(1).normal(size=(30, 128))[labels]
    teacher[0] = teacher[-1]
    cleaned = cleaned_people(faces_of(teacher, labels))
    assert cleaned[0] != cleaned[1] == cleaned[2] == cleaned[3]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("", "no rows"), ("a.jpg,1", "line 2: expected"), ("a.jpg" + ",1" * 10, "line 2: .*a.jpg")],
)
def test_bad_landmark_labels_are_refused_with_their_line(tmp_path, row, cause):
    (tmp_path / "labels.csv").write_text(f"path,points\n{row}\n")
    with pytest.raises(AdsumError, match=cause):
        train_landmarker(tmp_path / "labels.csv", samples=128)
