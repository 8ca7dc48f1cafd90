"""Tells what a frame does next: its lines, exceptions and suspensions, and its end.

pydevd reports only the lines that have breakpoints. Since Python 3.12 the rest comes from a sys.monitoring tool of the
probe's own. Before that a frame has one trace function, so pydevd's is wrapped.
"""

from __future__ import annotations

import sys
from dis import opname
from types import CodeType, FrameType
from typing import Any, Callable

from .classes import is_a
from .scope import Failure, refresh_locals

MAX_FRAMES = 4096
_TOOL_IDS = (4, 3)  # those that Python has set aside for no kind of tool
# At these a StopIteration only ends a loop or an await.
_DELEGATING = ("FOR_ITER", "SEND", "YIELD_FROM", "YIELD_VALUE", "END_SEND", "END_FOR", "CLEANUP_THROW")
_monitoring: Any = getattr(sys, "monitoring", None)


class Follower:
    """After returned or unwound it hears no more."""

    done = False

    def line(self, frame: FrameType) -> None:
        pass

    def raised(self, frame: FrameType, error: BaseException) -> None:
        pass

    def suspended(self, frame: FrameType) -> None:
        pass

    def returned(self, frame: FrameType, value: Any) -> None:
        pass

    def unwound(self, frame: FrameType) -> None:
        pass


def _instruction(frame: FrameType, ahead: int = 0) -> str:
    code, at = frame.f_code.co_code, frame.f_lasti + 2 * ahead
    return opname[code[at]] if 0 <= at < len(code) else ""


class _Followed:
    def __init__(self, frame: FrameType) -> None:
        self.frame = frame
        self.followers: dict[object, Follower] = {}
        self.raised_at = -1


class Following:
    def __init__(self) -> None:
        self._frames: dict[int, _Followed] = {}
        self._tool: int | None = None
        self._codes: dict[int, CodeType] = {}

    def prepare(self) -> None:
        """Claims a tool, so that the lack of one refuses the breakpoint."""
        if _monitoring is None or self._tool is not None:
            return
        tool = next((tool for tool in _TOOL_IDS if _monitoring.get_tool(tool) is None), None)
        if tool is None:
            raise Failure("error", "the program uses all free tools of sys.monitoring; set breakpoints on single lines")
        _monitoring.use_tool_id(tool, "tandem")
        self._tool, events = tool, _monitoring.events
        _monitoring.register_callback(tool, events.LINE, self._callback("line"))
        _monitoring.register_callback(tool, events.RAISE, self._callback("raised"))
        _monitoring.register_callback(tool, events.PY_YIELD, self._callback("suspended"))
        _monitoring.register_callback(tool, events.PY_RETURN, self._callback("returned"))
        _monitoring.register_callback(tool, events.PY_UNWIND, self._callback("unwound"))
        _monitoring.set_events(tool, events.RAISE | events.PY_UNWIND)  # these cannot be had for one function

    def _callback(self, event: str) -> Callable[..., None]:
        frames = self._frames

        def callback(_code: CodeType, _where: int, value: Any = None) -> None:
            if frames:
                self.tell(sys._getframe(1), event, value)

        return callback

    def release(self) -> None:
        self._frames.clear()
        tool, self._tool = self._tool, None
        if tool is not None:
            _monitoring.set_events(tool, 0)
            while self._codes:
                _monitoring.set_local_events(tool, self._codes.popitem()[1], 0)
            _monitoring.free_tool_id(tool)

    def find(self, frame: FrameType, owner: object) -> Follower | None:
        followed = self._frames.get(id(frame))
        return followed.followers.get(owner) if followed else None

    def add(self, frame: FrameType, owner: object, follower: Follower) -> None:
        followed = self._frames.get(id(frame))
        if followed is None:
            if len(self._frames) >= MAX_FRAMES:
                self._frames.pop(next(iter(list(self._frames))), None)
            followed = self._frames[id(frame)] = _Followed(frame)
            if _monitoring is None:
                self.wrap(id(frame))
            elif id(frame.f_code) not in self._codes and self._tool is not None:
                self._codes[id(frame.f_code)], events = frame.f_code, _monitoring.events
                _monitoring.set_local_events(self._tool, frame.f_code, events.LINE | events.PY_YIELD | events.PY_RETURN)
        followed.followers[owner] = follower

    def end_all(self, owner: object) -> None:
        for key, followed in list(self._frames.items()):
            if followed.followers.pop(owner, None) and not followed.followers:
                self._frames.pop(key, None)

    def tell(self, frame: FrameType, event: str, value: Any) -> None:
        followed = self._frames.get(id(frame))
        if followed is None:
            return
        if event == "raised" and is_a(value, (StopIteration, StopAsyncIteration)):
            if _instruction(frame).replace("INSTRUMENTED_", "") in _DELEGATING or _instruction(frame, 1) == "YIELD_FROM":
                return
        followed.raised_at = frame.f_lasti if event == "raised" else -1
        for owner, follower in list(followed.followers.items()):
            try:
                getattr(follower, event)(frame, *((value,) if event in ("raised", "returned") else ()))
            except (RecursionError, MemoryError):  # raised here, it would be the program's
                follower.done = True
            if follower.done or event in ("returned", "unwound"):
                followed.followers.pop(owner, None)
        if not followed.followers:
            self._frames.pop(id(frame), None)
        refresh_locals(frame)

    def wrap(self, key: int) -> None:
        followed = self._frames.get(key)
        if followed and type(followed.frame.f_trace) is not _Tracer:
            followed.frame.f_trace = _Tracer(self, key, followed.frame.f_trace)

    def traced(self, frame: FrameType, event: str, arg: Any) -> None:
        """Takes an event of sys.settrace."""
        followed = self._frames.get(id(frame))
        if followed is None:
            return
        if event == "line":
            self.tell(frame, "line", None)
        elif event == "exception":
            self.tell(frame, "raised", arg[1])
        elif event == "return":  # which stands for a yield and for an exception's way out as well
            at = _instruction(frame)
            yields = at in ("YIELD_VALUE", "YIELD_FROM") or _instruction(frame, 1) == "YIELD_FROM"
            if followed.raised_at == frame.f_lasti or not (yields or at == "RETURN_VALUE"):
                self.tell(frame, "unwound", None)
            else:
                self.tell(frame, "suspended" if yields else "returned", arg)

    def follows(self, frame: FrameType) -> bool:
        return id(frame) in self._frames


class _Tracer:
    def __init__(self, following: Following, key: int, inner: Any) -> None:
        self.following, self.key, self.inner = following, key, inner

    def __call__(self, frame: FrameType, event: str, arg: Any) -> Any:
        self.following.traced(frame, event, arg)
        if frame.f_trace is not self:  # a stop in there has changed it
            self.inner = frame.f_trace
        frame.f_trace = self.inner
        if self.inner is not None:
            self.inner = self.inner(frame, event, arg) or frame.f_trace
        if type(self.inner) is _Tracer:
            self.inner = self.inner.inner
        return self if self.following.follows(frame) else self.inner

    def __del__(self) -> None:
        # Python replaces a frame's trace function with what the last one returned, and pydevd does so when it likes.
        # That drops the only reference to this one, which is its cue to wrap the new one.
        self.following.wrap(self.key)
