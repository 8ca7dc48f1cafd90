"""Holds and steps single threads.

debugpy's own requests stop and resume all threads together, and forget a step that a stop interrupts. Here a thread
waits while any hold covers it, and a step is a plan that is put back in force whenever its thread goes on.
"""

from __future__ import annotations

import itertools
import os
import sys
import sysconfig
import threading
from dis import opname
from fnmatch import fnmatchcase
from types import FrameType
from typing import Any, Callable, Iterator

import pydevd
from _pydevd_bundle import pydevd_comm_constants as commands
from _pydevd_bundle._debug_adapter.pydevd_base_schema import BaseSchema
from _pydevd_bundle.pydevd_additional_thread_info import set_additional_thread_info
from _pydevd_bundle.pydevd_constants import PYTHON_SUSPEND, STATE_RUN, STATE_SUSPEND, ForkSafeLock, get_thread_id
from _pydevd_bundle.pydevd_net_command import NULL_NET_COMMAND, NetCommand
from _pydevd_bundle.pydevd_utils import get_non_pydevd_threads

_NO_STEP = -1
_STEPS = {"into": commands.CMD_STEP_INTO, "over": commands.CMD_STEP_OVER, "out": commands.CMD_STEP_RETURN}
_STEP_REASONS = {*_STEPS.values(), commands.CMD_STEP_INTO_COROUTINE}
_WAITS_FOR_DEBUGGER = ("block_until_configuration_done", "start_debugging")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
_MONITORING: Any = pydevd.pydevd_sys_monitoring if getattr(pydevd, "PYDEVD_USE_SYS_MONITORING", False) else None


def _number(thread: threading.Thread) -> int:
    return int(BaseSchema._translate_id_to_dap(get_thread_id(thread)))


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _group(path: str) -> str:
    """Names the group of a step filter that a file is in."""
    if f"{os.sep}site-packages{os.sep}" in path or f"{os.sep}dist-packages{os.sep}" in path:
        return "$Libraries"
    return "$JDK" if path.startswith((_STANDARD_LIBRARY, "<")) else ""


class Plan:
    """A step that has not ended."""

    def __init__(self, kind: str, origin: FrameType, skip: list[str], allow: list[str]) -> None:
        self.kind, self.origin, self.skip, self.allow = kind, origin, skip, allow
        self.caller, self.callers = origin.f_back, set(_stack(origin.f_back))
        if self.skips(origin):
            self.skip = []

    def skips(self, frame: FrameType) -> bool:
        path, module = frame.f_code.co_filename, frame.f_globals.get("__name__")
        names = [_group(path), *([module, module + "."] if type(module) is str else [])]

        def listed(patterns: list[str]) -> bool:
            return any(fnmatchcase(name, pattern) for pattern in patterns for name in names)

        return listed(self.skip) and not listed(self.allow)

    def ends_at(self, frame: FrameType, event: str, arrived: bool) -> bool:
        """arrived says that pydevd took this for the step's end. Otherwise the thread is here for another reason."""
        if event == "exception" or event == "return" and frame is self.origin:
            return False
        if not (arrived or self.kind == "into" or frame in self.callers or self.kind == "over" and frame is self.origin):
            return False
        if self.skips(frame):
            self.kind = "into"
            return False
        return True

    def has_returned_to(self, frame: FrameType, event: str) -> bool:
        """An exception that leaves a frame looks like a return of None, but for the instruction."""
        code, offset = self.origin.f_code, self.origin.f_lasti
        return event == "return" and frame is self.caller and opname[code.co_code[offset]] in ("RETURN_VALUE", "RETURN_CONST")


class Unwinding:
    """Tells of frames that an exception ends. Under sys.monitoring, pydevd loses a step in such a frame."""

    def __init__(self, notify: Callable[[FrameType], None]) -> None:
        self._notify = notify
        self._tool: int | None = None

    def watch(self, wanted: bool) -> None:
        if not _MONITORING or wanted == (self._tool is not None):
            return
        monitoring = vars(sys)["monitoring"]
        unwind = monitoring.events.PY_UNWIND
        if self._tool is not None:
            monitoring.set_events(self._tool, 0)
            monitoring.register_callback(self._tool, unwind, None)
            monitoring.free_tool_id(self._tool)
            self._tool = None
            return
        self._tool = next((tool for tool in (4, 3, 5, 2) if monitoring.get_tool(tool) is None), None)
        if self._tool is not None:
            monitoring.use_tool_id(self._tool, "tandem-steps")
            monitoring.register_callback(self._tool, unwind, lambda *_: self._notify(sys._getframe(1)))
            monitoring.set_events(self._tool, unwind)


class Threads:
    def __init__(self, debugger: Any) -> None:
        self._debugger = debugger
        self._lock = ForkSafeLock(rlock=True)
        self._tokens = itertools.count(1)
        self._holds: dict[int, threading.Thread | None] = {}  # None stands for every thread
        self._plans: dict[threading.Thread, Plan] = {}
        self._parked: set[threading.Thread] = set()
        # A hold reaches a running thread as a step. pydevd's own way makes it miss the breakpoint of its next line.
        self._summoned: set[threading.Thread] = set()
        self._unwound: set[threading.Thread] = set()  # those that are stopped as an exception leaves a frame
        self._closed = False
        self._unwinding = Unwinding(self._on_unwind)
        self._wait: Callable[..., None] = debugger.do_wait_suspend

    def install(self, replace: Callable[[object, str, object], None]) -> None:
        replace(self._debugger, "multi_threads_single_notification", False)
        replace(self._debugger, "do_wait_suspend", self._arrive)
        replace(self._debugger.cmd_factory, "make_thread_suspend_message", lambda *_, **__: NULL_NET_COMMAND)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._holds.clear()
            self._plans.clear()
            self._unwinding.watch(False)
            self._direct_all()

    def hold(self, thread: int) -> int:
        """Holds a thread, or all for zero. One that is inside a call of C stops when that returns."""
        with self._lock:
            token = self._hold(self._find(thread) if thread else None)
            self._direct_all()
            return token

    def awaits_debugger(self) -> bool:
        frames = [frame for top in sys._current_frames().values() for frame in _stack(top)]
        return any(frame.f_code.co_name in _WAITS_FOR_DEBUGGER and self._debugger.get_file_type(frame) for frame in frames)

    def parked(self) -> list[int]:
        return [_number(thread) for thread in list(self._parked)]

    def release(self, holds: list[int], step: dict[str, Any] | None = None) -> None:
        with self._lock:
            for ended in set(self._plans).difference(get_non_pydevd_threads()):
                self._drop_plan(ended)
            try:
                if step:
                    self._plan(**step)
            finally:
                for token in holds:
                    self._holds.pop(token, None)
                self._direct_all()

    def cancel_step(self, thread: int) -> None:
        with self._lock:
            for stepping in [each for each in self._plans if _number(each) == thread]:
                self._drop_plan(stepping)
                self._direct(stepping)

    def _find(self, number: int) -> threading.Thread:
        for thread in get_non_pydevd_threads():
            if _number(thread) == number:
                return thread  # type: ignore[no-any-return]
        raise LookupError("that thread has ended")

    def _top(self, thread: threading.Thread) -> FrameType | None:
        return sys._current_frames().get(thread.ident or 0)

    def _plan(self, thread: int, kind: str, skip: list[str], allow: list[str]) -> None:
        stepping = self._find(thread)
        origin = getattr(stepping, "_tandem_frame", None) or self._top(stepping)
        for frame in _stack(origin):
            if self._debugger.get_file_type(frame) is None:
                # A frame that an exception has already ended has no next line, nor a return that pydevd would see.
                self._plans[stepping] = Plan("into" if stepping in self._unwound else kind, frame, skip, allow)
                self._unwinding.watch(True)
                return
        raise LookupError("that thread runs no code that can be stepped")

    def _drop_plan(self, thread: threading.Thread) -> None:
        del self._plans[thread]
        self._unwinding.watch(bool(self._plans))

    def _on_unwind(self, frame: FrameType) -> None:
        for thread, plan in list(self._plans.items()):
            if plan.origin is frame:
                with self._lock:
                    plan.kind = "into"
                    self._direct(thread)

    def _hold(self, thread: threading.Thread | None) -> int:
        token = next(self._tokens)
        self._holds[token] = thread
        return token

    def _is_held(self, thread: threading.Thread) -> bool:
        return not self._debugger.pydb_disposed and any(held in (None, thread) for held in self._holds.values())

    def _direct_all(self) -> None:
        for thread in get_non_pydevd_threads():
            held = self._is_held(thread)
            if thread in self._parked:
                if not held:
                    self._wake(thread)
            elif held != (thread in self._summoned):
                self._direct(thread)

    def _wake(self, thread: threading.Thread) -> None:
        set_additional_thread_info(thread).pydev_state = STATE_RUN
        if hasattr(self._debugger, "get_internal_queue_and_event"):  # older versions poll
            self._debugger.get_internal_queue_and_event(get_thread_id(thread))[1].set()

    def _direct(self, thread: threading.Thread) -> None:
        """Tells pydevd where a thread is to stop next."""
        plan, command, origin = self._plans.get(thread), _NO_STEP, None
        self._summoned.discard(thread)
        if self._is_held(thread):
            self._summoned.add(thread)
            command = commands.CMD_STEP_INTO
        elif plan and plan.kind != "into":
            command, origin = _STEPS[plan.kind], plan.origin
        elif plan:
            command = commands.CMD_STEP_INTO
        info = set_additional_thread_info(thread)
        info.suspend_type, info.step_in_initial_location = PYTHON_SUSPEND, None
        info.pydev_step_stop, info.pydev_original_step_cmd, info.pydev_step_cmd = origin, command, command
        if hasattr(info, "update_stepping_info"):
            info.update_stepping_info()
        if command != _NO_STEP:
            self._trace(thread)

    def _trace(self, thread: threading.Thread) -> None:
        trace = self._debugger.set_trace_for_frame_and_parents
        if _MONITORING:
            _MONITORING.update_monitor_events(suspend_requested=True)
        if "thread_ident" in trace.__code__.co_varnames:
            trace(thread.ident, self._top(thread))
        else:
            trace(self._top(thread))
        if _MONITORING:
            _MONITORING.restart_events()

    def _arrive(self, thread: Any, frame: FrameType, event: str, arg: object, *rest: Any, **named: Any) -> None:
        """Runs in each thread that pydevd stops."""
        info = set_additional_thread_info(thread)
        thread._tandem_frame = frame
        try:
            with self._lock:
                if "USER_UNHANDLED" in (*rest, *named.values()):
                    self._unwound.add(thread)
                self._report(thread, frame, event, arg)
            while self._stays(thread, info):
                self._wait(thread, frame, event, arg, *rest, **named)
        finally:
            thread._tandem_frame = thread._tandem_returned = None
            self._unwound.discard(thread)
            self._parked.discard(thread)

    def _stays(self, thread: threading.Thread, info: Any) -> bool:
        with self._lock:
            if self._is_held(thread):
                self._parked.add(thread)
                info.pydev_state = STATE_SUSPEND
                return True
            self._parked.discard(thread)
            info.pydev_state = STATE_RUN
            self._direct(thread)
            return False

    def _report(self, thread: Any, frame: FrameType, event: str, arg: object) -> None:
        by_step = thread.stop_reason in _STEP_REASONS
        plan, returned = self._plans.get(thread), ""
        stepped = plan is not None and plan.ends_at(frame, event, by_step and thread not in self._summoned)
        if self._closed or by_step and not stepped:
            return
        if plan and stepped:
            self._drop_plan(thread)
            if plan.has_returned_to(frame, event):
                thread._tandem_returned, returned = (arg,), plan.origin.f_code.co_name
        body = {
            "hold": self._hold(thread),
            "thread": _number(thread),
            "name": str(thread.name),
            "stepped": stepped,
            "returned": returned,
        }
        self._debugger.writer.add_command(
            NetCommand(0, 0, {"type": "event", "event": "tandemStopped", "body": body}, is_json=True)
        )
