"""What the learning loop reports, for the selector and the duration models alike."""

from pydantic import Field

from bidwright.schemas.base import Schema, optional


class Comparison(Schema):
    """The live model against a new one, on the records added since the live one was trained."""

    loss: str = Field(description="What is compared, project by project. Lower is better.")
    records: int = Field(description="How many records were compared.")
    live_loss: float = Field(description="The mean loss of the live model as it stands.")
    new_loss: float = Field(description="The mean loss of the new model, by cross-validation.")
    p_value: float = Field(description="One-sided paired t-test of the new model being no better.")


class Promotion(Schema):
    """What became of a newly trained version."""

    name: str = Field(description="The model's name in the registry.")
    version: int | None = Field(description="The new version; null when there was nothing new to learn from.")
    live_version: int = Field(description="The version that is live now.")
    promoted: bool = Field(description="Whether the new version was made live.")
    reason: str = Field(description="Why, in plain words.")
    comparison: Comparison | None = optional("The test; left out when there were too few new records for one.")


class TrackRecord(Schema):
    """How a model has done on outcomes recorded since it was trained."""

    projects: int = Field(description="How many outcomes were checked.")
    mean_error: float = Field(description="The mean absolute error of the estimates.")
    bias: float = Field(description="The median of estimate minus outcome: negative when estimates run low.")
    coverage: float = Field(description="The share of outcomes inside their 80% interval.")
    drift: str | None = optional("How the outcomes have moved away from the model; left out when they have not.")
