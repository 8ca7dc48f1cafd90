"""Notices the threads that have lost pydevd's trace function, and so pass their breakpoints unseen.

Before Python 3.12 a RecursionError inside that function removes it, and a coverage tool replaces it. No thread can ask
for another's trace function. So each gets a wrapper that only Python refers to, and the wrapper's end is the sign.
"""

from __future__ import annotations

import importlib
import sys
import threading
import weakref
from functools import partial
from typing import Any, Callable

from .debugger import Debugger


class Tracers:
    def __init__(self, debugger: Debugger) -> None:
        self._wrappers: dict[threading.Thread, weakref.ref[Any]] = {}
        if not debugger.uses_monitoring:
            tracing = importlib.import_module("pydevd_tracing")
            self._last_set = vars(tracing)["_last_tracing_func_thread_local"]
            debugger.patch(tracing, "SetTrace", self._on_set)
            debugger.patch(tracing, "set_trace_to_threads", self._on_set_in_threads)

    def _on_set(self, original: Callable[[Any], None], tracer: Any) -> None:
        thread = vars(threading)["_active"].get(threading.get_ident())
        self._wrappers.pop(thread, None)
        wrapper = tracer and partial(tracer)
        original(wrapper)
        self._last_set.tracing_func = tracer  # or pydevd would refer to the wrapper too
        if wrapper and thread:
            self._wrappers[thread] = weakref.ref(wrapper)

    def _on_set_in_threads(self, original: Callable[..., Any], tracer: Any, thread_idents: Any = None, **named: Any) -> Any:
        if thread_idents is None:  # pydevd itself replaces them all
            self._wrappers.clear()
        return original(tracer, thread_idents, **named)

    def lost(self) -> list[str]:
        """Names each such thread once."""
        names = []
        for thread, wrapper in self._wrappers.copy().items():
            if wrapper() is None and self._wrappers.get(thread) is wrapper:
                self._wrappers.pop(thread, None)
                if vars(threading)["_active"].get(thread.ident) is thread and thread.ident in sys._current_frames():
                    names.append(str(vars(thread).get("_name")))
        return names
