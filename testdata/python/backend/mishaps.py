import contextlib
import sys
import unittest

LATE = TimeoutError()


class Case(unittest.TestCase):
    def runTest(self) -> None:
        raise KeyError("k")  # unhandled

    def tearDown(self) -> None:
        self.done = True  # tear-down


def fail(attempt: int) -> None:
    raise LATE


def endless() -> None:
    endless()


for number in range(2):
    with contextlib.suppress(TimeoutError):
        fail(number)
Case().run(unittest.TestResult())
with contextlib.suppress(RecursionError):
    endless()
sys.exit(4)  # after-recursion
