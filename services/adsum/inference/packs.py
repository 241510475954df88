"""Model packs: a folder of ONNX files and a manifest, ours or the user's, or a model on the hub."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from adsum import downloads
from adsum.errors import AdsumError
from adsum.inference.sessions import Session
from adsum.vision.calibration import Calibration
from adsum.vision.manifest import MANIFEST, Manifest, ModelFile, Preprocessing

WEIGHTS = Path(__file__).parent / "weights"
DEFAULT = "xception5"


@dataclass(frozen=True)
class HubModel:
    repository: str
    file: str
    sha256: str | None
    licence: str
    preprocessing: Preprocessing


HUB_MODELS = {
    "sface": HubModel(
        "opencv/face_recognition_sface",
        "face_recognition_sface_2021dec.onnx",
        "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
        "Apache-2.0",
        Preprocessing(mean=0, spread=1),
    ),
    "auraface": HubModel(
        "fal/AuraFace-v1", "glintr100.onnx", None, "See its model card", Preprocessing()
    ),
}


@dataclass(frozen=True)
class Pack:
    folder: Path
    manifest: Manifest

    def read(self, file: ModelFile) -> bytes:
        if not (self.folder / file.name).is_file():
            raise AdsumError(f"The model pack in {self.folder} lacks its {file.name}.")
        return downloads.checked(self.folder / file.name, file.sha256)


def load_pack(model: str) -> Pack:
    """`model` is our pack's name, a hub model's name, a folder, or an ArcFace-style ONNX file."""
    if model in HUB_MODELS:
        return _from_hub(model)
    path = WEIGHTS / DEFAULT if model == DEFAULT else Path(model).expanduser()
    if (path / MANIFEST).is_file():
        try:
            return Pack(path, Manifest.model_validate_json((path / MANIFEST).read_bytes()))
        except ValidationError as error:
            raise AdsumError(f"{path / MANIFEST} is not a valid manifest: {error}") from error
    files = [path] if path.is_file() else sorted(path.glob("*.onnx"))
    if len(files) != 1:
        raise AdsumError(
            f"{model!r} is not a model. Give {DEFAULT}, {', '.join(HUB_MODELS)}, or a folder that "
            f"holds a {MANIFEST} or exactly one ONNX file."
        )
    return _bare(files[0], files[0].stem, "Not stated", _arcface_preprocessing(files[0]))


def hub_folder(name: str) -> Path:
    return downloads.cache_folder() / "models" / name


def _from_hub(name: str) -> Pack:
    folder, model = hub_folder(name), HUB_MODELS[name]
    if not (folder / MANIFEST).is_file():
        fetched = downloads.hub_file(model.repository, model.file)
        if model.sha256:
            downloads.checked(fetched, model.sha256)
        folder.mkdir(parents=True, exist_ok=True)
        file = Path(shutil.copyfile(fetched, folder / model.file))
        manifest = _bare(file, name, model.licence, model.preprocessing).manifest
        downloads.write_whole(folder / MANIFEST, manifest.model_dump_json(indent=1).encode())
    return load_pack(str(folder))


def _bare(file: Path, name: str, licence: str, preprocessing: Preprocessing) -> Pack:
    """A model that came with no manifest gets the cautious calibration for ArcFace models."""
    manifest = Manifest(
        name=name,
        licence=licence,
        embedder=ModelFile(name=file.name, sha256=hashlib.sha256(file.read_bytes()).hexdigest()),
        preprocessing=preprocessing,
        calibration=Calibration.model_validate_json((WEIGHTS / "arcface.json").read_bytes()),
    )
    return Pack(file.parent, manifest)


def _arcface_preprocessing(file: Path) -> Preprocessing:
    try:
        shape = Session(file.read_bytes()).input_shape
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise AdsumError(f"{file} is not an ONNX model with one input: {error}") from error
    if len(shape) != 4 or shape[1] != 3 or shape[2] != shape[3]:
        raise AdsumError(
            f"{file} takes the shape {shape}, not ArcFace's (n, 3, side, side). "
            f"Describe its input in a {MANIFEST}."
        )
    return Preprocessing(side=shape[2]) if isinstance(shape[2], int) else Preprocessing()
