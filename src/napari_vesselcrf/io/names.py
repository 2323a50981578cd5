"""File names as people read and type them."""

from collections.abc import Sequence
from unicodedata import normalize

# Python holds each byte of a name that is not UTF-8 as a surrogate, which cannot be printed.
_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_MOST_LISTED = 20


def legible(name: str) -> str:
    """A file's name, fit to print and store: bytes that are not UTF-8 are taken as Latin-1."""
    return name.translate(_LATIN_1)


def spelling(name: str) -> str:
    """A key that is the same however a name's case, accents and slashes were typed."""
    return normalize("NFKC", legible(name)).replace("\\", "/").casefold()


def person(name: str) -> str:
    """A key that is the same however a person's name was spaced and capitalised."""
    return " ".join(spelling(name).split())


def listing(names: Sequence[str]) -> str:
    """Names for a message; of a long list, the first few and a count."""
    rest = len(names) - _MOST_LISTED
    return legible(", ".join(names[:_MOST_LISTED])) + (f" and {rest} more" if rest > 0 else "")
