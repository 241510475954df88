import csv

import pytest
import torch

from adsum.cli.orl import load_orl
from adsum.inference.packs import DEFAULT, load_pack
from adsum.training.pack import read_network
from tests.support.faces import encoded
from tests.support.models import write_arcface_style
from tests.support.processes import run_adsum


def write_people(folder, subjects):
    for number, pictures in subjects:
        (folder / f"s{number}").mkdir(parents=True)
        for index, picture in enumerate(pictures[:3]):
            (folder / f"s{number}" / f"{index}.jpg").write_bytes(encoded(picture))
    (folder / f"s{number}" / "Thumbs.db").write_bytes(b"not a photo")
    return folder


@pytest.fixture(scope="module")
def faces(tmp_path_factory):
    return write_people(tmp_path_factory.mktemp("set") / "people", load_orl().items())


def test_fine_tuning_resumes_and_writes_a_pack_that_serves(faces, tmp_path):
    teacher, out = write_arcface_style(tmp_path / "teacher.onnx"), tmp_path / "ours"
    command = "train", "--labelled", faces, "--out", out, "--teacher", teacher
    result = run_adsum(*command, "--start-from", DEFAULT, "--samples", 384)
    assert result.returncode == 0, result.stderr
    pack, shipped = load_pack(str(out)), load_pack(DEFAULT)
    assert pack.manifest.model_id != shipped.manifest.model_id
    assert "CC-BY-NC-4.0" in pack.manifest.licence
    # Calibrated on a handful of people, so it must be cautious.
    assert pack.manifest.calibration.matched > 0.99
    before, after = (read_network(each.folder).head.by_position for each in (shipped, pack))
    assert torch.allclose(before, after, atol=0.01)
    with (tmp_path / "ours.training/curves.csv").open() as file:
        assert float(next(csv.DictReader(file))["cosine"]) > 0.6
    assert "checkpoint of another run" in run_adsum(*command, "--samples", 384).stderr


def test_too_few_people_stop_training_before_it_starts(tmp_path):
    few = write_people(tmp_path / "few", list(load_orl().items())[:4])
    result = run_adsum("train", "--labelled", few, "--out", tmp_path / "ours")
    assert "people with two photos each" in result.stderr
    assert not (tmp_path / "ours").exists()


def test_calibrate_makes_a_pack_of_a_bare_onnx_file(faces, tmp_path):
    model, out = write_arcface_style(tmp_path / "theirs.onnx"), tmp_path / "pack"
    result = run_adsum("models", "calibrate", model, "--labelled", faces, "--out", out)
    assert result.returncode == 0, result.stderr
    bare, fitted = load_pack(str(model)).manifest, load_pack(str(out)).manifest
    assert fitted.model_id == bare.model_id
    assert fitted.calibration != bare.calibration
    assert "local" in run_adsum("models", "list", ADSUM_MODEL=out).stdout


def test_check_proves_the_device_and_times_it():
    result = run_adsum("models", "check", "--device", "cpu", "--seconds", 0.1)
    assert "Active provider: CPUExecutionProvider" in result.stdout, result.stderr
    assert "faces a second" in result.stdout
