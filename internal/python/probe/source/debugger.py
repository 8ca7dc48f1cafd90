"""All that the probe knows of pydevd, the engine inside debugpy."""

from __future__ import annotations

import importlib
import sys
from _thread import _local
from time import monotonic, sleep
from types import FrameType
from typing import Any, Callable

from .classes import MISSING

EVENT = "tandemRecords"
UNTRACED_EVENT = "tandemUntraced"
_SENDING_WAIT = 10.0


def _module(name: str) -> Any:
    return importlib.import_module(f"_pydevd_bundle.{name}")


_constants = _module("pydevd_constants")
_commands = _module("pydevd_comm_constants")
_NetCommand = _module("pydevd_net_command").NetCommand
_Schema = _module("_debug_adapter.pydevd_base_schema").BaseSchema
_threading = importlib.import_module("_pydev_bundle._pydev_saved_modules").threading  # as it was before gevent
_run_untraced = _module("pydevd_daemon_thread").run_as_pydevd_daemon_thread
_find_thread = _module("pydevd_thread_lifecycle").pydevd_find_thread_by_id

Processor = _module("pydevd_process_net_command_json").PyDevJsonCommandProcessor
EXCEPTION_REASONS = (_commands.CMD_STEP_CAUGHT_EXCEPTION, _commands.CMD_ADD_EXCEPTION_BREAK)


class Debugger:
    uses_monitoring = bool(getattr(_constants, "PYDEVD_USE_SYS_MONITORING", False))

    def __init__(self) -> None:
        self.db: Any = _constants.get_global_debugger()
        self._patches: list[tuple[Any, str, Any, Any]] = []
        self._thread = _local()
        self._active = True

    def patch(self, owner: Any, name: str, hook: Callable[..., Any]) -> None:
        """Has calls go to the hook, with the original as its first argument."""
        original = getattr(owner, name)

        def patched(*args: Any, **named: Any) -> Any:
            return hook(original, *args, **named) if self._active else original(*args, **named)

        self._patches.append((owner, name, vars(owner).get(name, MISSING), patched))
        setattr(owner, name, patched)

    def unpatch(self) -> None:
        """A hook that someone else has wrapped since stays, and only passes calls on."""
        self._active = False
        while self._patches:
            owner, name, original, patched = self._patches.pop()
            if vars(owner).get(name) is not patched:
                continue
            if original is MISSING:
                delattr(owner, name)
            else:
                setattr(owner, name, original)

    def _post(self, message: dict[str, Any]) -> None:
        writer = self.db.writer
        if writer is not None:
            writer.add_command(_NetCommand(_commands.CMD_RETURN, 0, message, is_json=True))

    def send_entries(self, entries: str) -> None:
        self._post({"type": "event", "event": EVENT, "body": {"entries": entries}})

    def send_untraced(self, thread: str) -> None:
        self._post({"type": "event", "event": UNTRACED_EVENT, "body": {"thread": thread}})

    def respond(self, request: Any, result: str) -> None:
        body = {"result": result, "variablesReference": 0}
        self._post({"type": "response", "request_seq": request.seq, "command": "evaluate", "success": True, "body": body})

    def is_idle(self) -> bool:
        writer = self.db.writer
        return writer is None or bool(writer.empty())

    def wait_until_sent(self) -> None:
        """The writer takes the next message only once it has written the last, so an empty one is put behind."""
        writer = self.db.writer
        if writer is None or writer is _threading.current_thread():
            return
        writer.add_command(_module("pydevd_net_command").NULL_NET_COMMAND)
        deadline = monotonic() + _SENDING_WAIT
        while not writer.empty() and writer.is_alive() and monotonic() < deadline:
            sleep(0.001)

    def start_thread(self, run: Callable[[], None]) -> None:
        _run_untraced(self.db, run)

    def is_ending(self) -> bool:
        return bool(self.db.pydb_disposed or getattr(_threading.current_thread(), "_kill_received", False))

    def identify(self) -> tuple[int, str]:
        """The current thread's id in DAP, and its name."""
        try:
            number, thread = self._thread.known
        except AttributeError:
            thread = _threading.current_thread()
            number = _Schema._translate_id_to_dap(_constants.get_current_thread_id(thread))
            self._thread.known = number, thread
        name = thread._name
        return number, name if type(name) is str else ""

    def _find(self, number: int) -> Any:
        try:
            return _find_thread(_Schema._translate_id_from_dap(number))
        except KeyError:
            return None

    def top_frame(self, number: int) -> FrameType | None:
        thread = self._find(number)
        return sys._current_frames().get(thread.ident) if thread else None

    def returned_in(self, number: int) -> tuple[Any] | None:
        """The result of the function that a step has just left, which the back end's own hooks note."""
        return getattr(self._find(number), "_tandem_returned", None)

    def run_on(self, number: int, job: Callable[[], None]) -> None:
        """Queues a job for a thread that is stopped."""
        self.db.post_method_as_internal_command(_Schema._translate_id_from_dap(number), lambda _: job())

    def stop_here(self, frame: FrameType) -> None:
        thread = _threading.current_thread()
        self.db.set_suspend(thread, _commands.CMD_SET_BREAK)
        if self.uses_monitoring:
            thread.additional_info.trace_suspend_type = "sys_monitor"
        self.db.do_wait_suspend(thread, frame, "line", None)

    def is_own_code(self, frame: FrameType) -> bool:
        return bool(self.db.in_project_scope(frame))

    def watch_exceptions(self, caught: bool, uncaught: bool, unhandled: bool, notify: bool = True) -> None:
        db = self.db
        db.break_on_caught_exceptions, db.break_on_uncaught_exceptions, db.break_on_user_uncaught_exceptions = {}, {}, {}
        if caught or unhandled:
            db.add_break_on_exception("BaseException", None, None, caught, False, unhandled, False, True)
        if uncaught:
            db.add_break_on_exception("BaseException", None, None, False, True, False, False, False)
        if notify:
            db.on_breakpoints_changed()
