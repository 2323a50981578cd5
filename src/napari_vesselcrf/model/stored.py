"""What every model that lives in a file has."""

import hashlib
from abc import abstractmethod

from pydantic import Field

from napari_vesselcrf.core.values import Frozen


def identity_of(name: str, content: bytes) -> str:
    """A name for people, and a digest that changes whenever ``content`` does."""
    return f"{name} {hashlib.sha256(content).hexdigest()[:12]}"


class StoredModel(Frozen):
    """Its constants are fields, so that they travel with its weights."""

    version: int
    name: str
    working_disc: float = Field(ge=32, le=400, description="Disc diameter after resampling")

    @property
    def identity(self) -> str:
        """Its name, and a digest of its file."""
        return identity_of(self.name, self.to_bytes())

    @abstractmethod
    def to_bytes(self) -> bytes:
        """Its file."""
