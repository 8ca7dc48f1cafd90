"""Interrupts an evaluation that runs too long. A call that blocks in C is interrupted only once it returns."""

from __future__ import annotations

import ctypes
from _thread import get_ident
from time import monotonic, sleep

_raise_in_thread = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_ulong, ctypes.c_void_p)(
    ("PyThreadState_SetAsyncExc", ctypes.pythonapi)
)
_SETTLING_TURNS = 100


class Overdue(BaseException):
    """No Exception, so that it passes the program's ordinary handlers."""


# Whoever pops an alarm decides its fate, so no lock is needed that the interruption could leave held.
_alarms: dict[Alarm, bool] = {}


class Alarm:
    def __init__(self, seconds: float) -> None:
        self.thread, self.deadline = get_ident(), monotonic() + seconds
        self.settled = False
        _alarms[self] = True

    def cancel(self) -> None:
        """May raise Overdue, once. After that, or after it has returned, none can reach the program."""
        if _alarms.pop(self, False):
            return
        while not self.settled:
            sleep(0)
        for _ in range(_SETTLING_TURNS):  # one that is pending is raised at a loop's turn
            pass


def check() -> None:
    now = monotonic()
    for alarm in list(_alarms):
        if alarm.deadline <= now and _alarms.pop(alarm, False):
            _raise_in_thread(alarm.thread, id(Overdue))
            alarm.settled = True
