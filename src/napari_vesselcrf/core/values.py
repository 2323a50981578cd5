"""The base of every value that is stored."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """Values that are checked once, stored as JSON, and never change."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")
