"""A trace of a range of lines. It follows each activation: one frame's stay in the range."""

from __future__ import annotations

import dis
from inspect import CO_OPTIMIZED
from time import monotonic
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from .classes import MISSING, is_a, module_of
from .expressions import Result
from .follow import Follower
from .leaves import identity
from .places import stack_from
from .points import OUTCOMES, Hit, Point, Stopper, Surroundings
from .scope import Reading, Scope
from .shapes import shape_of
from .trees import tree

_MAX_VARIABLES = 200
_DEFINITIONS = (ModuleType, type, FunctionType, BuiltinFunctionType)
# The many fields of their objects would crowd out the program's own.
_MACHINERY = ("threading", "asyncio", "concurrent", "logging", "socket", "ssl", "_io", "multiprocessing", "typing")


class RangePoint(Point):
    def __init__(self, around: Surroundings, spec: dict[str, Any], reading: Reading) -> None:
        super().__init__(around, spec, reading)
        self.lines = range(spec["line"], spec["endLine"] + 1)
        self._globals: dict[CodeType, dict[str, bool]] = {}

    def passed(self, frame: FrameType) -> Stopper | None:
        following = self.around.following
        activation = following.find(frame, self)
        if not isinstance(activation, _Activation):
            if self.is_spent():
                return None
            activation = _Activation(self, len(stack_from(frame)))
            following.add(frame, self, activation)
        return activation.step(frame)

    def variables(self, scope: Scope) -> list[Result]:
        """The frame's own, and the globals that the range assigns or that are objects which it may change."""
        found, frame = scope.variables(), scope.frame
        if frame.f_code.co_flags & CO_OPTIMIZED:
            for name, assigned in self._globals_of(frame.f_code).items():
                value = dict.get(frame.f_globals, name, MISSING)
                if value is not MISSING and (assigned or not (shape_of(value).leaf or _is_machinery(value))):
                    found.setdefault(name, value)
            found.pop("__class__", None)
        else:
            found = {name: value for name, value in found.items() if name[:2] != "__" and not is_a(value, _DEFINITIONS)}
        limits = self.reading.limits
        return [
            {"q": name, "v": _by_identity(value) if _is_machinery(value) else tree(value, limits)}
            for name, value in list(found.items())[:_MAX_VARIABLES]
        ]

    def _globals_of(self, code: CodeType) -> dict[str, bool]:
        found = self._globals.get(code)
        if found is None:
            found, starts, line = {}, dict(dis.findlinestarts(code)), None
            for step in dis.get_instructions(code):
                line = starts.get(step.offset, line)
                if line in self.lines and step.opname in ("LOAD_GLOBAL", "STORE_GLOBAL"):
                    found[step.argval] = found.get(step.argval) or step.opname == "STORE_GLOBAL"
            self._globals[code] = found
        return found


def _is_machinery(value: object) -> bool:
    return module_of(type(value)).partition(".")[0] in _MACHINERY and not is_a(value, BaseException)


def _by_identity(value: object) -> dict[str, Any]:
    return {"k": "u", "t": shape_of(value).name, "i": identity(value)}


class _Activation(Follower):
    """Activations are named by thread and depth, which coroutines share. So a yield or an await that suspends ends one."""

    def __init__(self, point: RangePoint, depth: int) -> None:
        self.point, self.depth = point, depth
        self.open = False  # its last line was recorded
        self.resumes = False  # it was suspended in a recorded line, which has yet to end
        self.before: dict[str, Result] = {}
        self.throw: Hit | None = None  # held back until the next event tells whether it leaves the frame

    def step(self, frame: FrameType) -> Stopper | None:
        point, began = self.point, monotonic()
        self._settle(unwinds=False)
        self._resume(frame)
        if point.is_spent():
            self.done = True
            return None
        scope = Scope(frame, point.reading)
        if not point.holds(scope, began) or not point.admit(began):
            self._leave(frame)
            return None
        enters, self.open = not self.open, True
        hit = self._hit(scope, "enter" if enters else "line")
        return point.deliver(hit, began, enters and point.spec["stops"])

    def _resume(self, frame: FrameType) -> bool:
        resumes, self.resumes = self.resumes, False
        if resumes:
            self.depth = len(stack_from(frame))
        return resumes

    def _hit(self, scope: Scope, phase: str) -> Hit:
        point = self.point
        hit = point.hit(scope)
        hit.update(phase=phase, depth=self.depth)
        if not point.captures:
            before = {} if phase == "enter" else self.before
            self.before = {variable["q"]: variable for variable in point.variables(scope)}
            # Only differences are shown, so what reads the same is not sent.
            changed = [name for name, variable in self.before.items() if before.get(name) != variable]
            hit["before"] = [before[name] for name in changed if name in before]
            hit["variables"] = [self.before[name] for name in changed]
        for name in scope.bound:
            if name not in point.spec["captures"] and scope.bound[name] is not None:
                hit["captures"].append({"q": name, **OUTCOMES[name].result(scope)})
        return hit

    def _record(self, frame: FrameType, phase: str, bound: dict[str, Any], **how: bool) -> None:
        began = monotonic()
        hit = self._hit(Scope(frame, self.point.reading, bound), phase)
        hit.update(how)
        self.point.deliver(hit, began, stops=False)

    def _leave(self, frame: FrameType, **how: bool) -> None:
        if self.open:
            self.open = False
            self._record(frame, "leave", {}, **how)

    def _settle(self, unwinds: bool) -> None:
        throw, self.throw = self.throw, None
        if throw:
            throw["unwinds"], self.open = unwinds, not unwinds
            self.point.deliver(throw, monotonic(), stops=False)

    def _enter_again(self, frame: FrameType) -> None:
        """Gives the rest of a line that was suspended an activation to end in."""
        if self._resume(frame):
            self.open = True
            self._record(frame, "enter", {})

    def line(self, frame: FrameType) -> None:
        self._settle(unwinds=False)
        if frame.f_lineno not in self.point.lines:
            self._leave(frame)
            self.done = True

    def raised(self, frame: FrameType, error: BaseException) -> None:
        self._settle(unwinds=False)
        if self.resumes and type(error) is GeneratorExit:  # it is only being discarded
            self.resumes = False
        self._enter_again(frame)
        if self.open:
            self.throw = self._hit(Scope(frame, self.point.reading, {"$exception": error}), "throw")

    def suspended(self, frame: FrameType) -> None:
        self._settle(unwinds=False)
        self.resumes = self.resumes or self.open
        self._leave(frame, suspends=True)

    def returned(self, frame: FrameType, value: Any) -> None:
        self._settle(unwinds=False)
        self._enter_again(frame)
        if self.open:
            self._record(frame, "return", {"$return": value})

    def unwound(self, frame: FrameType) -> None:
        self._settle(unwinds=True)
        self._leave(frame, unwinds=True)
