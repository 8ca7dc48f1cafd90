"""Keeps the compiler's warnings about what the probe compiles out of the program's output."""

from __future__ import annotations

import re
import warnings
from contextlib import contextmanager, suppress
from typing import Any, Iterator

_IGNORE_OURS = ("ignore", None, Warning, re.compile("<builtin tandem"), 0)


@contextmanager
def quietly() -> Iterator[None]:
    """For a file name that begins with "<builtin tandem". catch_warnings would swap the filters of all threads."""
    filters: Any = warnings.filters
    filters.insert(0, _IGNORE_OURS)
    try:
        yield
    finally:
        with suppress(ValueError):  # the program has reset them
            filters.remove(_IGNORE_OURS)
