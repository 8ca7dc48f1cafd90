"""Where pydevd meets the points: it asks about a line or an exception, and parks a thread."""

from __future__ import annotations

from _thread import _local
from collections import deque
from dis import opname
from time import monotonic
from types import FrameType, TracebackType
from typing import Any, Callable

from .classes import class_of
from .debugger import EXCEPTION_REASONS, Debugger
from .halts import Position
from .outbox import Outbox
from .places import is_debuggers, stack_from
from .points import ExceptionPoint, Point, Stopper
from .scope import Failure, refresh_locals
from .watchdog import is_from_signal

_CONDITION = "False #tandem "
_HOW = {"HANDLED": "caught", "UNHANDLED": "uncaught", "USER_UNHANDLED": "unhandled"}
_REMEMBERED = 64  # exceptions, since others may be raised while one is on its way


class Stop:
    """A thread that pydevd has parked."""

    def __init__(self, frames: list[tuple[FrameType, int]], stoppers: list[Stopper], bound: dict[str, Any]) -> None:
        self.frames, self.stoppers, self.bound = frames, stoppers, bound
        self.caught = True
        self.busy = False  # in an evaluation


class _ThreadState(_local):
    stoppers: list[Stopper] | None = None
    bound: dict[str, Any] | None = None
    exception: tuple[tuple[Any, ...], dict[str, Any]] | None = None  # the arguments of a set_suspend that was put off

    def __init__(self) -> None:
        # Each is a point's id and that of an exception which it has judged. A reference would keep its frames alive.
        self.judged: deque[tuple[str, int]] = deque(maxlen=_REMEMBERED)


class Stops:
    def __init__(self, debugger: Debugger, outbox: Outbox, points: dict[str, Point]) -> None:
        self._debugger, self._outbox, self._points = debugger, outbox, points
        self._thread = _ThreadState()
        self.parked: dict[int, Stop] = {}
        db = debugger.db
        self._set_suspend = db.set_suspend
        debugger.patch(db, "handle_breakpoint_condition", self._on_condition)
        debugger.patch(db, "set_suspend", self._on_set_suspend)
        debugger.patch(db, "do_wait_suspend", self._on_wait)
        # These queue work for the thread's next stop, which an exception that is only recorded never has.
        debugger.patch(db, "send_caught_exception_stack", lambda *_: None)
        debugger.patch(db, "send_caught_exception_stack_proceeded", lambda *_: None)

    def _on_condition(self, original: Callable[..., Any], info: Any, breakpoint: Any, frame: FrameType) -> Any:
        condition = breakpoint.condition
        if not condition or not condition.startswith(_CONDITION):
            return original(info, breakpoint, frame)
        stoppers = []
        for key in condition[len(_CONDITION) :].split():
            point = self._points.get(key)
            stopper = point and self._guarded(point, point.passed, frame)
            if stopper:
                stoppers.append(stopper)
        if stoppers:
            self._thread.stoppers = stoppers
        refresh_locals(frame)
        return bool(stoppers)

    def _guarded(self, point: Point, judge: Callable[..., Stopper | None], *args: Any) -> Stopper | None:
        try:
            return judge(*args)
        except Exception as error:  # such as a RecursionError near the limit, which must not become the program's
            if is_from_signal(error):
                raise
            self._outbox.count(point.id, "failed", monotonic(), f"the pass could not be read: {class_of(error).name}")
            return None

    def stop(self, frame: FrameType, stoppers: list[Stopper], bound: dict[str, Any]) -> None:
        """Parks the current thread at a place where pydevd would not."""
        self._thread.stoppers, self._thread.bound = stoppers, bound
        self._debugger.stop_here(frame)

    def _on_set_suspend(self, original: Callable[..., Any], *args: Any, **named: Any) -> Any:
        # pydevd shows the exception only to do_wait_suspend. Until then it is not known whether anything should stop.
        if (args[1] if len(args) > 1 else named.get("stop_reason")) in EXCEPTION_REASONS:
            self._thread.exception = args, named
            return None
        return original(*args, **named)

    def _on_wait(
        self, original: Callable[..., Any], thread: Any, frame: FrameType, event: str, arg: Any, exception_type: Any = None
    ) -> None:
        state, number = self._thread, self._debugger.identify()[0]
        if number in self.parked:  # pydevd calls itself to stay suspended
            original(thread, frame, event, arg, exception_type)
            return
        stoppers, bound, put_off = state.stoppers, state.bound, state.exception
        state.stoppers = state.bound = state.exception = None
        if put_off:
            stop = self._at_exception(frame, arg, _HOW.get(exception_type, "caught"))
            if not stop.stoppers:
                refresh_locals(frame)
                return
            self._set_suspend(*put_off[0], **put_off[1])
        else:
            stop = Stop([(f, f.f_lineno) for f in stack_from(frame)], stoppers or [], bound or {})
        self._outbox.flush()
        self.parked[number] = stop
        try:
            original(thread, frame, event, arg, exception_type)
        finally:
            del self.parked[number]
            refresh_locals(frame)

    def _at_exception(self, frame: FrameType, arg: Any, how: str) -> Stop:
        _, error, traceback = arg
        passed = [(f, line) for f, line in _walk(traceback) if not is_debuggers(f)][::-1]
        stop = Stop([], [], {"$exception": error})
        stop.caught = how != "uncaught"
        if not passed:
            return stop
        own = [entry for entry in passed if self._debugger.is_own_code(entry[0])]
        if how == "caught" and len(own) > 1 and opname[frame.f_code.co_code[frame.f_lasti]] != "RAISE_VARARGS":
            return stop  # it was seen in the first frame of the program's that it came through
        if how == "caught":
            passed = [(frame, frame.f_lineno)]
        elif own:
            passed = passed[passed.index(own[0]) :]
        outermost = passed[-1][0]
        passed += [(f, f.f_lineno) for f in stack_from(outermost.f_back)]
        stop.frames = [(f, line) for f, line in passed if stack_from(f, 1) == [f]]
        for point in list(self._points.values()):
            if stop.frames and isinstance(point, ExceptionPoint) and point.catches(error, how):
                # One raise is one pass. An exception that came through none of the program's frames only shares the id.
                if how != "caught" and own and (point.id, id(error)) in self._thread.judged:
                    continue
                self._thread.judged.append((point.id, id(error)))
                stopper = self._guarded(point, point.judge_exception, stop.frames, error)
                if stopper:
                    stop.stoppers.append({**stopper, "exception": class_of(error).name})
        return stop

    def run_in(self, stop: Stop, job: Callable[[], Any]) -> Any:
        """Runs a job on its thread, unless that has gone on to another stop since the job was queued."""
        if self.parked.get(self._debugger.identify()[0]) is not stop:
            raise Failure("error", "the thread has been resumed")
        stop.busy = True
        try:
            return job()
        finally:
            stop.busy = False

    def frames(self, thread: int) -> list[tuple[FrameType, int]]:
        stop = self.parked.get(thread)
        if stop:
            return stop.frames
        top = self._debugger.top_frame(thread)
        if top is None:
            raise Failure("error", f"thread {thread} has ended")
        return [(frame, frame.f_lineno) for frame in stack_from(top)]

    def position(self, thread: int, depth: int) -> Position:
        frames, stop = self.frames(thread), self.parked.get(thread)
        if not 0 <= depth < len(frames):
            raise Failure("error", f"there is no frame {depth}; the thread has {len(frames)}")
        bound = dict(stop.bound) if stop else {}
        returned = self._debugger.returned_in(thread) if stop else None
        if returned:
            bound.setdefault("$return", returned[0])
        if depth > 0:
            bound.pop("$return", None)
        return Position(thread, frames[depth][0], bound)


def _walk(traceback: TracebackType | None) -> list[tuple[FrameType, int]]:
    entries = []
    while traceback is not None:
        entries.append((traceback.tb_frame, traceback.tb_lineno))
        traceback = traceback.tb_next
    return entries
