"""What every model that lives in a file has."""

import hashlib
from functools import lru_cache

from pydantic import Field

from napari_vesselcrf.core.values import Frozen


@lru_cache(maxsize=8)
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

    def to_bytes(self) -> bytes:
        """Its file, which is JSON unless its kind has another format."""
        return self.model_dump_json(indent=1).encode() + b"\n"
