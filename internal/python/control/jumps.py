"""Keeps pydevd from listening to jumps, which it does on Python 3.12 alone.

There it takes each round of a comprehension for a new line, and then skips the thread's next real arrival at that line.
"""

from __future__ import annotations

import sys
from types import SimpleNamespace
from typing import Any, Callable


class Jumps:
    def __init__(self, _debugger: Any) -> None:
        self._monitoring: Any = getattr(sys, "monitoring", None)

    def install(self, replace: Callable[[object, str, object], None]) -> None:
        if sys.version_info[:2] != (3, 12):
            return
        without_jumps = SimpleNamespace(**{**vars(self._monitoring), "register_callback": self._register})
        for name, module in list(sys.modules.items()):
            if "_pydevd_sys_monitoring" in name and getattr(module, "monitor", None) is self._monitoring:
                replace(module, "monitor", without_jumps)

    def close(self) -> None:
        pass

    def _register(self, tool: int, event: int, callback: object) -> object:
        return self._monitoring.register_callback(tool, event, None if event == self._monitoring.events.JUMP else callback)
