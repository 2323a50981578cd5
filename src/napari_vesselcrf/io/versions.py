"""Bring stored JSON up to the current version of its format, and check it."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from napari_vesselcrf.core.errors import VesselError

Schema = TypeVar("Schema", bound=BaseModel)
Fields = dict[str, Any]
Upgrades = Mapping[int, Callable[[Fields], Fields]]  # from each old version to the next


def parse_versioned(
    schema: type[Schema], content: bytes | Fields, upgrades: Upgrades | None = None
) -> Schema:
    """Read a stored value of any released version.

    Parameters
    ----------
    schema : pydantic model
        The default of its ``version`` field is the current version.
    content : JSON, or the fields that it holds
    upgrades : one step for each earlier version

    Raises
    ------
    VesselError
        If it is damaged, or newer than this program.
    """
    current = schema.model_fields["version"].default
    try:
        fields = content if isinstance(content, dict) else json.loads(content)
        version = int(fields.get("version", 1))
        for step in range(version, current):
            fields = (upgrades or {})[step](fields) | {"version": step + 1}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise VesselError("it is damaged, or is not a file of this kind") from None
    if version > current:
        raise VesselError(f"a newer napari-vesselcrf wrote it (format {version}); please upgrade")
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "contents"
        raise VesselError(f"its {place} is not valid ({first['msg']})") from None
