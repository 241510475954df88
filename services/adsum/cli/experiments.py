"""Joins the papers' methods, which belong to training, to the networks that inference runs."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from math import prod
from pathlib import Path

import numpy as np
import onnx

from adsum.cli.experiment_reports import Evaluation
from adsum.cli.papers import MethodName
from adsum.errors import AdsumError
from adsum.inference.engine import Engine
from adsum.inference.packs import DEFAULT, load_pack
from adsum.inference.settings import InferenceSettings
from adsum.training.papers.eigenfaces import ClassEigenfaces, Eigenfaces, OnlinePca
from adsum.training.papers.embedding import Embedding
from adsum.training.papers.evaluation import Experiment, Split, folds, thinned
from adsum.training.papers.faces import Folder, Reader, person_files
from adsum.training.papers.lbph import Lbph
from adsum.training.papers.method import Method
from adsum.training.papers.policy import PAPERS_BEST, Levels, read_levels, write_levels
from adsum.training.papers.search import Search, plot_effects, search


@contextmanager
def opened_bench(seed: int = 0, weights: Path | None = None) -> Iterator[Bench]:
    settings = InferenceSettings.read()
    with closing(Engine(settings)) as engine:
        yield Bench(engine, settings.model, seed, weights)


class Bench:
    def __init__(
        self, engine: Engine, model: str = DEFAULT, seed: int = 0, weights: Path | None = None
    ) -> None:
        self.engine, self._model, self._seed, self._weights = engine, model, seed, weights
        self._reader = Reader(engine.detect, engine.find_landmarks)

    def evaluate(
        self,
        path: Path,
        name: MethodName,
        against: int | Path,
        strangers: int = 0,
        each: int | None = None,
        policy: str | None = None,
    ) -> Evaluation:
        """`against` is a number of folds, or a folder of test pictures."""
        levels, method, folder = _levels(policy), self._method(name), self._reader.folder(path)
        if isinstance(against, Path):
            splits = [self._with_test_folder(folder, against)]
        else:
            splits = folds(folder.names, against, self._seed, strangers)
        experiment = Experiment(method, folder.faces, folder.names)
        score = experiment.score(self._thinned(splits, folder, each), levels, self._seed)
        return Evaluation(
            **dict(score),
            method=name,
            seed=self._seed,
            folds=len(splits),
            people=len(set(folder.names)),
            pictures=len(folder.names),
            undetected=folder.undetected,
            skipped=folder.skipped,
        )

    def search(
        self, path: Path, name: MethodName, count: int, each: int | None, out: Path
    ) -> Search:
        try:
            out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise AdsumError(f"{out}: {error.strerror}.") from error
        method, folder = self._method(name), self._reader.folder(path)
        splits = self._thinned(folds(folder.names, count, self._seed), folder, each)
        experiment = Experiment(method, folder.faces, folder.names)
        result = search(lambda levels: experiment.score(splits, levels, self._seed).accuracy)
        write_levels(out / "policy.json", result.winner.levels)
        (out / "results.json").write_text(result.model_dump_json(indent=1) + "\n")
        plot_effects(result, out / "effects.png")
        return result

    def identify(
        self, path: Path, name: MethodName, policy: str | None, pictures: Iterable[Path]
    ) -> Iterator[tuple[Path, str]]:
        """Learns again whenever the folder has changed, as the online-training paper does."""
        levels, method, learnt = _levels(policy), self._method(name), None
        for picture in pictures:
            if (files := [(f, f.stat().st_mtime_ns) for f in person_files(path)]) != learnt:
                folder, learnt = self._reader.folder(path), files
                experiment = Experiment(method, folder.faces, folder.names)
                everyone = np.arange(len(folder.names))
                classifier, names = experiment.learn(everyone, levels, self._seed)
            try:
                view = getattr(self._reader.face(picture, folder.uniform), method.view)
            except (AdsumError, OSError) as error:
                yield picture, f"error: {getattr(error, 'strerror', error)}"
                continue
            (person,), known = classifier.guess(method.describe(view[None]))
            yield picture, names[person] if known is None or known[0] else "unknown"

    def _with_test_folder(self, folder: Folder, path: Path) -> Split:
        test, learnt = self._reader.folder(path, folder.uniform), len(folder.names)
        folder.faces += test.faces
        folder.names += test.names
        folder.skipped += test.skipped
        folder.undetected += test.undetected
        return Split(np.arange(learnt), np.arange(learnt, len(folder.names)))

    def _thinned(self, splits: list[Split], folder: Folder, each: int | None) -> list[Split]:
        return [thinned(s, folder.names, each, self._seed) for s in splits] if each else splits

    def _method(self, name: MethodName) -> Method:
        # PyTorch takes seconds to import, and only two methods need it.
        match name:
            case MethodName.XCEPTION5:
                from adsum.training.papers.xception import FiveBlockXception

                return FiveBlockXception(load_pack(self._model).folder)
            case MethodName.VGG16:
                from adsum.training.papers.vgg import Vgg16

                return Vgg16(self._weights)
            case MethodName.EMBEDDING:
                return self._embedding()
            case MethodName.EIGENFACES:
                return Eigenfaces()
            case MethodName.CLASS_EIGENFACES:
                return ClassEigenfaces()
            case MethodName.ONLINE_PCA:
                return OnlinePca()
            case MethodName.LBPH:
                return Lbph()

    def _embedding(self) -> Embedding:
        manifest = self.engine.manifest
        graph = onnx.load_from_string(load_pack(self._model).read(manifest.embedder)).graph
        weights = sum(prod(tensor.dims) for tensor in graph.initializer)
        side = manifest.preprocessing.side
        return Embedding(self.engine.embed, side, manifest.calibration, weights)


def _levels(policy: str | None) -> Levels:
    if policy is None:
        return {}
    return PAPERS_BEST if policy == "paper" else read_levels(Path(policy))
