import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from adsum.cli.papers import MethodName
from adsum.errors import AdsumError
from adsum.training.papers import detectors, vgg, viola_jones
from adsum.training.papers.eigenfaces import ClassEigenfaces, Eigenfaces, OnlinePca
from adsum.training.papers.faces import Reader
from adsum.training.papers.method import Samples
from adsum.training.papers.policy import load_policy
from adsum.vision.align import TEMPLATE, as_pairs
from adsum.vision.pose import TURNED, poses
from tests.support.faces import class_pixels, encoded, people
from tests.support.people import write_people
from tests.support.processes import run_adsum


def samples_of(features, owners, yaws=None):
    yaws = np.zeros(len(owners)) if yaws is None else np.array(yaws)
    return Samples(np.float32(features), np.array(owners), np.arange(len(owners)), yaws)


@pytest.mark.parametrize("name", [name for name in MethodName if name != "vgg16"])
def test_each_method_does_far_better_than_chance(bench, people_folder, name):
    report = bench.evaluate(people_folder, name, 2)
    assert (report.people, report.tested) == (6, 24)
    assert report.accuracy > 60


def test_the_command_prints_one_object_and_skips_stray_files(people_folder, tmp_path):
    folder = shutil.copytree(people_folder, tmp_path / "people")
    for stray in ("README", "s0/notes.txt", "s0/empty.pgm", "s1/.DS_Store"):
        (folder / stray).write_bytes(b"")
    (folder / "s1" / "short.pgm").write_bytes(b"P5\n92 112\n255\n123")
    shutil.copy(folder / "s2" / "0.pgm", folder / "s2" / "0 (1).pgm")
    Image.new("RGB", (64, 64), "blue").save(folder / "s3" / "logo.png")
    result = run_adsum("evaluate", folder, "--method", "online-pca", "--folds", 2, "--json")
    report = json.loads(result.stdout)
    assert report["pictures"] == 24
    assert report["accuracy"] == round(100 - 100 * report["wrong"] / 24, 2)
    assert report["skipped"] == {"not a picture": 3, "a copy of another": 1, "no one clear face": 1}


def test_a_folder_of_loose_pictures_is_explained(bench, people_folder):
    with pytest.raises(AdsumError, match="one folder of pictures a person"):
        bench.evaluate(people_folder / "s0", MethodName.LBPH, 2)


def test_faces_are_cut_out_of_ordinary_photos(bench, engine, tmp_path):
    for person in range(3):
        (tmp_path / str(person)).mkdir()
        for number, picture in enumerate(people()[person][:4]):
            photo = Image.new("RGB", (320, 280), (60 * number, 120, 150))
            photo.paste(Image.fromarray(picture), (20 + 50 * number, 130 - 30 * number))
            photo.save(tmp_path / str(person) / f"{number}.jpg")
    assert not Reader(engine.detect, engine.find_landmarks).folder(tmp_path).uniform
    assert bench.evaluate(tmp_path, MethodName.EIGENFACES, 2).accuracy > 70


def test_a_test_folder_may_hold_strangers(bench, people_folder, tmp_path):
    write_people(tmp_path, [0, 1, 10, 11])
    report = bench.evaluate(people_folder, MethodName.EIGENFACES, tmp_path)
    assert (report.tested, report.accuracy, report.named_rightly) == (8, 100, 100)
    assert report.strangers_named <= 50


def test_a_person_added_meanwhile_is_learnt(bench, people_folder, tmp_path):
    folder = shutil.copytree(people_folder, tmp_path / "people")
    visitor = write_people(tmp_path / "new", [9]) / "s9"

    def pictures():
        yield visitor / "0.pgm"
        yield tmp_path / "missing.jpg"
        shutil.copytree(visitor, folder / "s9")
        yield visitor / "0.pgm"

    answers = [name for _, name in bench.identify(folder, MethodName.ONLINE_PCA, None, pictures())]
    assert answers[0] != "s9"
    assert answers[1:] == ["error: No such file or directory", "s9"]


def test_eigenfaces_call_a_distant_face_unknown():
    classifier = Eigenfaces().fit(samples_of([[0, 0], [1, 0], [9, 0], [9, 1]], [0, 0, 1, 1]), 0)
    guesses = classifier.guess(np.float32([[0, 1], [40, 0]]))
    assert (guesses.people.tolist(), guesses.known.tolist()) == ([0, 1], [True, False])


def test_pose_classes_keep_a_profile_apart_from_the_mean():
    features, owners = [[-10, 0], [10, 0], [7, 2], [7, 3]], [0, 0, 1, 1]

    def named(yaws):
        classifier = ClassEigenfaces().fit(samples_of(features, owners, yaws), 0)
        return classifier.guess(np.float32([[10, 0]])).people[0]

    assert (named([-0.3, 0.3, 0, 0]), named([0, 0, 0, 0])) == (0, 1)


@pytest.mark.parametrize("tilt", [0, 0.6])
def test_pose_follows_the_nose_however_the_head_tilts(tilt):
    faces = np.array([TEMPLATE + np.array([0, 0, shift, 0, 0]) for shift in (-0.08, 0, 0.08)])
    left, front, right = poses(as_pairs(faces * 200 * np.exp(1j * tilt) + 300))[:, 0]
    assert left < -TURNED < -0.01 < front < 0.01 < TURNED < right


def test_online_pca_takes_no_notice_of_dim_light():
    picture = people()[0][0]
    usual, dim = OnlinePca().describe(np.stack([picture, picture // 2]))
    assert abs(usual - dim).mean() < 3


def test_vgg16_loads_timms_file_and_learns_its_own_layers(tmp_path, monkeypatch):
    """The real file is 550 MB; this has its names and shapes. `benchmarks/papers.py` uses it."""
    torch.manual_seed(0)
    tensors, inputs = {}, 3
    layers = [0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28]
    for layer, outputs in zip(layers, [64] * 2 + [128] * 2 + [256] * 3 + [512] * 6, strict=True):
        weight = torch.nn.init.kaiming_normal_(torch.empty(outputs, inputs, 3, 3))
        tensors |= {
            f"features.{layer}.weight": weight,
            f"features.{layer}.bias": weight[:, 0, 0, 0] * 0,
        }
        inputs = outputs
    save_file(tensors, tmp_path / "model.safetensors")
    monkeypatch.setattr(vgg, "HIDDEN", 512)
    method = vgg.Vgg16(tmp_path / "model.safetensors")
    features = method.describe(np.stack([people()[person][0][:64, :64] for person in (0, 1)]))
    classifier = method.fit(samples_of(10 * (features - features.mean(axis=0)), [0, 1]), 0)
    assert classifier.guess(10 * (features - features.mean(axis=0))).people.tolist() == [0, 1]


def test_other_weights_are_refused(tmp_path):
    (tmp_path / "weights").write_text("not weights")
    with pytest.raises(AdsumError, match="is not the"):
        vgg.Vgg16(tmp_path / "weights")


def test_the_search_writes_a_policy_and_a_plot(bench, people_folder, tmp_path):
    result = bench.search(people_folder, MethodName.EIGENFACES, 2, 1, tmp_path)
    assert [len(group.runs) for group in result.groups] == [9, 9]
    assert dict(load_policy(tmp_path / "policy.json").choices) == result.winner.levels
    assert Image.open(tmp_path / "effects.png").format == "PNG"


def test_detectors_are_scored_against_the_truth(engine, tmp_path):
    photo = class_pixels(0, 1, 2)[:, :660]
    (tmp_path / "class.jpg").write_bytes(encoded((photo * [1, 0.8, 0.7]).astype(np.uint8)))
    truth = [{"box": [x - 48, 90, 96, 115]} for x in (135, 315, 495)]
    (tmp_path / "truth.json").write_text(json.dumps({"class.jpg": truth}))
    tallies = detectors.compare([tmp_path / "class.jpg"], engine.detect)
    assert (tallies["yunet"].found, tallies["yunet"].false_boxes) == (3, 0)
    assert tallies["viola-jones"].found == tallies["viola-jones with skin check"].found >= 2


def test_the_skin_check_keeps_light_and_dark_skin_and_drops_the_rest():
    colours = np.uint8([[[236, 188, 170], [92, 58, 42], [70, 110, 200], [128, 128, 128]]])
    boxes = np.float32([[x, 0, 1, 1] for x in range(4)])
    assert viola_jones.skin_coloured(colours, boxes)[:, 0].tolist() == [0, 1]
