"""Shows pydevd the exception that ends the main thread.

pydevd sees that only in a program that its own launcher runs. sys.excepthook will not do, since programs replace it.
"""

from __future__ import annotations

import sys
import threading
from typing import Any, Callable

from _pydevd_bundle.pydevd_additional_thread_info import set_additional_thread_info
from _pydevd_bundle.pydevd_breakpoints import stop_on_unhandled_exception


def _untraced(job: Callable[[], None]) -> None:
    """Python reports no lines while it is in a profiler, so no breakpoint fires in what is evaluated there."""
    profiler = sys.getprofile()

    def run(*_: object) -> None:
        sys.setprofile(profiler)
        job()

    sys.setprofile(run)
    sys.getprofile()


class Uncaught:
    def __init__(self, debugger: Any) -> None:
        self._debugger = debugger
        self._seen = False

    def install(self, replace: Callable[[object, str, object], None]) -> None:
        stop, shutdown = self._debugger.do_stop_on_unhandled_exception, vars(threading)["_shutdown"]

        def note_and_stop(thread: threading.Thread, *rest: Any) -> None:
            self._seen = self._seen or thread is threading.main_thread()
            stop(thread, *rest)

        def report_and_shut_down() -> None:
            try:
                self._report()
            finally:
                shutdown()

        replace(self._debugger, "do_stop_on_unhandled_exception", note_and_stop)
        replace(threading, "_shutdown", report_and_shut_down)

    def close(self) -> None:
        self._seen = True

    def _report(self) -> None:
        error, traceback = getattr(sys, "last_value", None), getattr(sys, "last_traceback", None)
        # pytest leaves its failures there too, but those have not come through the bottom of the stack.
        if self._seen or traceback is None or traceback.tb_frame.f_back is not None:
            return
        thread = threading.current_thread()
        info = set_additional_thread_info(thread)
        _untraced(lambda: stop_on_unhandled_exception(self._debugger, thread, info, (type(error), error, traceback)))
