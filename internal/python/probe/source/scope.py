"""One evaluation's view of a frame: its names, what it may run, and what it has spent."""

from __future__ import annotations

import difflib
import sys
from inspect import CO_OPTIMIZED, CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FrameType
from typing import Any, Iterable

from . import watchdog
from .classes import MISSING, is_a
from .trees import Limits

SAFE, GETTERS, EVAL = range(3)
MAX_STEPS = 200_000
CHARS_IN_STEP = 64
_DEBUGGER_NAMES = ("__exception__", "__pydevd_ret_val_dict")
_GENERATED = (".", "@")  # begin the names of a comprehension's iterator, and of the parts of an assertion under pytest
_LOCALS_PROXY = type((lambda: sys._getframe().f_locals)())  # dict before Python 3.13


class Failure(Exception):
    """Why an expression has no value. The status is a capture.Status."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status, self.message = status, message


class Absent(Failure):
    """There is no such attribute, key or index."""

    def __init__(self, message: str) -> None:
        super().__init__("not_found", message)


class Unbound(Absent):
    """There is no such variable, or it has no value yet."""


class Reading:
    """A target.Reading."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.limits = Limits(given)
        self.level: int = given["level"]
        self.why_safe: str = given.get("whySafe", "")
        self.agent_paths: bool = given.get("agentPaths", False)
        self.shallow_roots: bool = given.get("shallowRoots", False)
        self.timeout: float = given["timeout"]


def nearest(name: str, names: Iterable[object]) -> str:
    """The end of a message about a name that was not found."""
    known = sorted({n for n in names if type(n) is str and len(n) < 100 and (name[:2] == "__" or n[:2] != "__")})[:2000]
    close = difflib.get_close_matches(name[:100], known, 3)
    return f"; did you mean {', '.join(close)}?" if close else ""


def parameters(code: CodeType) -> tuple[str, ...]:
    starred = bool(code.co_flags & CO_VARARGS) + bool(code.co_flags & CO_VARKEYWORDS)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]


def locals_of(frame: FrameType) -> Any:
    found = frame.f_locals
    if type(found) is dict or frame.f_code.co_flags & CO_OPTIMIZED:
        return found
    # The body of a class runs in whatever mapping its metaclass chose.
    if is_a(found, dict):
        return dict(dict.items(found))
    return found if type(found) is _LOCALS_PROXY else {}


def refresh_locals(frame: FrameType) -> None:
    """Before Python 3.13 the copy in f_locals is written back as a trace function returns.

    A stale one would undo what another thread has meanwhile stored in a variable that a closure shares.
    """
    if frame.f_code.co_cellvars or frame.f_code.co_freevars:
        locals_of(frame)


class Scope:
    def __init__(self, frame: FrameType, reading: Reading, bound: dict[str, Any] | None = None) -> None:
        self.frame, self.reading, self.level = frame, reading, reading.level
        self.locals = locals_of(frame)
        self.bound = bound or {}  # $return and $exception
        self.alarm: watchdog.Alarm | None = None
        self.begin()

    def begin(self) -> None:
        self.steps_left = MAX_STEPS
        self.secret = False  # the value came from a secret by a route that the text does not show
        self.names_secret = False  # the text names one, so capture.Redact masks the value, but not a key in a message
        self.iterators: dict[int, object] = {}  # the expression's own, which alone it may consume

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Failure("error", f"the expression reads or makes more than {MAX_STEPS:,} elements; narrow it")

    def own(self, iterator: Any) -> Any:
        self.iterators[id(iterator)] = iterator
        return iterator

    def require(self, level: int, what: str, instead: str = "") -> None:
        """Refuses what the level does not allow. Otherwise the program's code is about to run, so the clock starts."""
        if self.level < level:
            if self.level == SAFE:
                why = f"nothing may run ({self.reading.why_safe})" if self.reading.why_safe else "nothing may run here"
            else:
                why = "only properties, indexing, len and str may run without allowEval"
            raise Failure("not_found", f"{what}, and {why}" + (f"; {instead}" if instead else ""))
        if self.alarm is None:
            self.alarm = watchdog.Alarm(self.reading.timeout)

    def find(self, name: str) -> Any:
        if name in self.locals:
            return self.locals[name]
        code = self.frame.f_code
        if code.co_flags & CO_OPTIMIZED and (name in code.co_varnames or name in code.co_cellvars or name in code.co_freevars):
            raise Unbound(f"{name} has no value at this line")  # and a global of that name is another variable
        found = dict.get(self.frame.f_globals, name, MISSING)
        return dict.get(self.frame.f_builtins, name, MISSING) if found is MISSING else found

    def variables(self) -> dict[str, Any]:
        """The frame's own, parameters first."""
        found = {name: value for name, value in list(self.locals.items()) if type(name) is str and name[:1] not in _GENERATED}
        for name in _DEBUGGER_NAMES:
            found.pop(name, None)
        ordered = {name: found[name] for name in parameters(self.frame.f_code) if name in found}
        ordered.update(found)
        return ordered

    def names(self) -> dict[str, Any]:
        return {**self.frame.f_builtins, **dict(dict.items(self.frame.f_globals)), **self.variables()}
