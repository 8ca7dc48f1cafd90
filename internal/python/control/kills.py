"""Has Tandem fetch a process's records before this one ends it, as a multiprocessing pool does with its workers.

A handler for SIGTERM in that process could miss the signal, and leave it running.
"""

from __future__ import annotations

import itertools
import os
import signal
from _thread import LockType, allocate_lock
from typing import Any, Callable

from _pydevd_bundle.pydevd_net_command import NetCommand

_PATIENCE_SECONDS = 2
_FATAL = (signal.SIGTERM, getattr(signal, "SIGKILL", signal.SIGTERM))


class Kills:
    def __init__(self, debugger: Any) -> None:
        self._debugger = debugger
        self._kill = os.kill
        self._numbers = itertools.count(1)
        self._waiting: dict[int, LockType] = {}
        self._closed = False

    def install(self, replace: Callable[[object, str, object], None]) -> None:
        replace(os, "kill", self._announce_and_kill)

    def close(self) -> None:
        self._closed = True

    def allow_kill(self, number: int) -> None:
        self._waiting.pop(number).release()

    def _announce_and_kill(self, pid: int, sent: int) -> None:
        if sent in _FATAL and type(pid) is int and not (self._closed or self._debugger.pydb_disposed):
            number, allowed = next(self._numbers), allocate_lock()
            allowed.acquire()
            self._waiting[number] = allowed
            event = {"type": "event", "event": "tandemKilling", "body": {"number": number, "pid": pid}}
            self._debugger.writer.add_command(NetCommand(0, 0, event, is_json=True))
            allowed.acquire(timeout=_PATIENCE_SECONDS)
        self._kill(pid, sent)
