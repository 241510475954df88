"""Enrols a student from a short video of their face."""

from collections import Counter
from dataclasses import replace
from typing import IO

import numpy as np

from adsum.gateway.kit.work import Runtime, Work
from adsum.gateway.students.tables import Student
from adsum.gateway.templates import service as templates
from adsum.gateway.templates.tables import Template
from adsum.gateway.videos.service import digest_of
from adsum.vision import detections
from adsum.vision.align import KEPT_SIDE, align, refine
from adsum.vision.arrays import Floats, Pixels
from adsum.vision.portrait import UnusablePortraitError, find_subject
from adsum.vision.pose import poses

MAX_SECONDS = 60
FRAMES = 24


def enrol_from_video(work: Work, student: Student, file: IO[bytes]) -> list[Template]:
    """Only the aligned crops of a few faces outlive this call."""
    from adsum.vision.takes import choose_takes  # Slow to import.

    templates.require_consent(student)
    runtime = work.runtime
    crops, landmarks = _subjects(runtime, file)
    samples = templates.samples_of(runtime, crops, runtime.networks.model())
    takes = choose_takes(crops, np.array([each.embedding for each in samples]), poses(landmarks))
    source = digest_of(file)
    return [
        templates.add_portrait(work, student, replace(samples[take], digest=f"{source}/{take}"))
        for take in takes
    ]


def _subjects(runtime: Runtime, file: IO[bytes]) -> tuple[list[Pixels], Floats]:
    from adsum.vision.video import read_video  # Slow to import.

    networks, crops, points, problems = runtime.networks, [], [], Counter[str]()
    for _, pixels in read_video(file, MAX_SECONDS).frames(FRAMES):
        try:
            upright, subject = find_subject(pixels, networks.detect)
        except UnusablePortraitError as error:
            problems[str(error)] += 1
            continue
        landmarks = refine(upright, detections.landmarks(subject), networks.find_landmarks)
        crops.append(align(upright, landmarks, KEPT_SIDE)[0])
        points.append(landmarks[0])
    # In a video of a group, a frame in which one face happens to stand out proves nothing.
    if len(crops) <= problems.total():
        cause = max(problems, key=problems.__getitem__, default="It has no frames.")
        raise UnusablePortraitError(f"Most of the video is not usable as a portrait. {cause}")
    return crops, np.array(points)
