"""Which names are a secret's. The rule is that of capture.NamesSecret."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

_LONGEST_NAME = 200
_NOISE = re.compile(r"[-_$]|secretar[yi]")
_SECRET = re.compile(
    r"password|passwd|passphrase|secret|credential|authorization|(api|access|private|signing|encryption)\.?key"
    r"|(token|cookie|pwd|jwt)s?[0-9]*\b"
)


@lru_cache(maxsize=1024)
def _matches(name: str) -> bool:
    return _SECRET.search(_NOISE.sub("", name.lower())) is not None


def names_secret(name: Any) -> bool:
    if issubclass(type(name), str):
        return _matches(str.__getitem__(name, slice(_LONGEST_NAME)))
    return type(name) is bytes and _matches(name[:_LONGEST_NAME].decode("latin-1"))


def is_secret_pair(value: object) -> bool:
    """Finds an item of a dict, or a header in a list of them."""
    return (type(value) is tuple or type(value) is list) and len(value) == 2 and any(map(names_secret, value[:1]))
