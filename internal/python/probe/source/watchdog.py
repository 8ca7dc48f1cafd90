"""Interrupts an evaluation that runs too long. A call that blocks in C is interrupted only once it returns."""

from __future__ import annotations

import ctypes
from _thread import get_ident
from inspect import CO_OPTIMIZED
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


def check(everything: bool = False) -> None:
    now = monotonic()
    for alarm in list(_alarms):
        if (everything or alarm.deadline <= now) and _alarms.pop(alarm, False):
            _raise_in_thread(alarm.thread, id(Overdue))
            alarm.settled = True


def is_from_signal(error: BaseException) -> bool:
    """Whether a signal's handler raised it, which Python runs wherever the main thread is. It is then the program's.

    A handler is told by its argument: the frame that it interrupted.
    """
    entry = vars(BaseException)["__traceback__"].__get__(error)
    while entry is not None and entry.tb_next is not None:
        interrupted, entry = entry.tb_frame, entry.tb_next
        code = entry.tb_frame.f_code
        if code.co_flags & CO_OPTIMIZED and not code.co_filename.startswith("<builtin"):
            given = list(entry.tb_frame.f_locals.values())
            if any(value is interrupted or (type(value) is tuple and value and value[-1] is interrupted) for value in given):
                return True
    return type(error) is KeyboardInterrupt
