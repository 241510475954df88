"""What is fitted to a model so that its similarities can be read as probabilities."""

from pydantic import BaseModel, ConfigDict, Field


class Calibration(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    # The length of a good portrait's embedding. None if length says nothing known of quality.
    portrait_length: float | None = Field(gt=0)
    # A weight for each of `vision.evidence.TERMS`; their sum is a log likelihood ratio.
    weights: dict[str, float]
    # The probabilities from which a face is `matched`, and `suggested`.
    matched: float = Field(gt=0.5, le=1)
    suggested: float = Field(0.4, gt=0, le=1)
