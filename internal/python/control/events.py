"""Corrects which events of sys.monitoring pydevd listens to, since Python 3.12.

It turns on a function's lines only as the function starts. So it would miss a breakpoint in a coroutine or generator that
was suspended when the breakpoint was set, such as a service's background task.

On 3.12 it also listens to jumps. It takes each round of a comprehension for a new line, and then skips the thread's next
real arrival at that line.
"""

from __future__ import annotations

import sys
from _thread import get_ident
from types import CodeType, SimpleNamespace
from typing import Any, Callable

import pydevd

_monitoring: Any = getattr(sys, "monitoring", None)


def _on_throw(code: CodeType, _offset: int, _error: BaseException) -> None:
    """A task that is cancelled is resumed in this way. pydevd's own callback would try to disable the event, which is an error."""
    pydevd.pydevd_sys_monitoring.enable_code_tracing(get_ident(), code, sys._getframe(1))


class Events:
    def __init__(self, _debugger: Any) -> None:
        self._needed = getattr(pydevd, "PYDEVD_USE_SYS_MONITORING", False)

    def install(self, replace: Callable[[object, str, object], None]) -> None:
        if not self._needed:
            return
        corrected = SimpleNamespace(**{**vars(_monitoring), "register_callback": self._register, "set_events": self._set})
        for name, module in list(sys.modules.items()):
            if "_pydevd_sys_monitoring" in name and getattr(module, "monitor", None) is _monitoring:
                replace(module, "monitor", corrected)

    def close(self) -> None:
        if self._needed:
            self._listen_to_resumptions(_monitoring.DEBUGGER_ID, None)

    def _listen_to_resumptions(self, tool: int, on_start: object) -> None:
        _monitoring.register_callback(tool, _monitoring.events.PY_RESUME, on_start)
        _monitoring.register_callback(tool, _monitoring.events.PY_THROW, on_start and _on_throw)

    def _register(self, tool: int, event: int, callback: object) -> object:
        if event == _monitoring.events.PY_START:
            self._listen_to_resumptions(tool, callback)
        return _monitoring.register_callback(tool, event, None if event == _monitoring.events.JUMP else callback)

    def _set(self, tool: int, wanted: int) -> None:
        events = _monitoring.events
        _monitoring.set_events(tool, wanted | events.PY_RESUME | events.PY_THROW if wanted & events.PY_START else wanted)
