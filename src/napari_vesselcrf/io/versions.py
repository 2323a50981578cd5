"""Check stored JSON against its schema and its format version."""

import json
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from napari_vesselcrf.core.errors import VesselError

Schema = TypeVar("Schema", bound=BaseModel)


def parse_versioned(schema: type[Schema], content: bytes | dict) -> Schema:
    try:
        fields = content if isinstance(content, dict) else json.loads(content)
    except ValueError:
        raise VesselError("it is damaged, or is not a file of this kind") from None
    version = fields.get("version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > schema.model_fields["version"].default:
        raise VesselError(f"a newer napari-vesselcrf wrote it (format {version}); please upgrade")
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "contents"
        raise VesselError(f"its {place} is not valid ({first['msg']})") from None
