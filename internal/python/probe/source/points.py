"""What a breakpoint does when a thread passes it."""

from __future__ import annotations

from _thread import allocate_lock
from time import monotonic, time
from types import FrameType
from typing import Any, Callable, Dict, List, Tuple

from .classes import class_of, is_a, module_of, short_name
from .expressions import Expression, describe
from .follow import Follower, Following
from .outbox import Outbox
from .places import only_defines, place_of, stack_from
from .scope import Failure, Reading, Scope, Unbound

Hit = Dict[str, Any]  # a record.Hit
Stopper = Dict[str, Any]
Stack = List[Tuple[FrameType, int]]  # frames from the top, each with its line

OUTCOMES = {name: Expression(name) for name in ("$return", "$exception")}


class Surroundings:
    """What all points share."""

    def __init__(
        self,
        outbox: Outbox,
        thread: Callable[[], tuple[int, str]],
        stop: Callable[[FrameType, list[Stopper], dict[str, Any]], None],
    ) -> None:
        self.outbox, self.thread, self.stop = outbox, thread, stop
        self.following = Following()


class Point:
    def __init__(self, around: Surroundings, spec: dict[str, Any], reading: Reading) -> None:
        self.around, self.outbox = around, around.outbox
        self.id: str = spec["id"]
        self._lock = allocate_lock()
        self._admitted = self._in_second = 0
        self._second_ends = 0.0
        self.configure(spec, reading)

    def configure(self, spec: dict[str, Any], reading: Reading) -> None:
        condition = _compiled(spec["condition"]) if spec["condition"].strip() else None
        self.captures, self.condition = [_compiled(text) for text in spec["captures"]], condition
        self.spec, self.reading = spec, reading

    def close(self) -> None:
        self.around.following.end_all(self)

    def passed(self, frame: FrameType) -> Stopper | None:
        return None if only_defines(frame) else self.judge(frame, {})

    def judge(self, frame: FrameType, bound: dict[str, Any], stack: Stack | None = None) -> Stopper | None:
        if self.is_spent():
            return None
        began, scope = monotonic(), Scope(frame, self.reading, bound)
        if not self.holds(scope, began) or not self.admit(began):
            return None
        return self.deliver(self.hit(scope, stack), began, self.spec["stops"])

    def is_spent(self) -> bool:
        return bool(0 < self.spec["maxHits"] <= self._admitted)

    def holds(self, scope: Scope, began: float) -> bool:
        """Counts the pass if it does not."""
        condition = self.condition
        try:
            if condition is None or condition.holds(scope):
                return True
            self.outbox.count(self.id, "false", began)
        except Failure as failure:
            why = "unscoped" if self.spec["endLine"] and isinstance(failure, Unbound) else "failed"
            self.outbox.count(self.id, why, began, describe(scope, failure))
        return False

    def admit(self, now: float) -> bool:
        """Applies the limits on hits. Those of a point that stops are left to the session, which may skip the stop."""
        rate = self.spec["maxRate"]
        if self.spec["stops"]:
            return True
        with self._lock:
            if now >= self._second_ends:
                self._second_ends, self._in_second = now + 1, 0
            if not rate or self._in_second < rate:
                self._in_second += 1
                self._admitted += 1
                return True
        self.outbox.count(self.id, "limited", now)
        return False

    def hit(self, scope: Scope, stack: Stack | None = None) -> Hit:
        thread, name = self.around.thread()
        hit: Hit = {
            "time": time() * 1000,
            "thread": thread,
            "threadName": name,
            "at": place_of(*stack[0]) if stack else place_of(scope.frame),
            "captures": [capture.result(scope) for capture in self.captures],
        }
        count = self.spec["stack"]
        if count > 0:
            stack = stack or [(frame, frame.f_lineno) for frame in stack_from(scope.frame, count)]
            hit["stack"] = [place_of(*entry) for entry in stack[:count]]
        return hit

    def deliver(self, hit: Hit, began: float, stops: bool) -> Stopper | None:
        if stops:
            return {"bp": self.id, "hit": hit}
        self.outbox.add(self.id, hit, began, self.spec["waits"])
        return None


def _compiled(text: str) -> Expression:
    try:
        return Expression(text)
    except Failure as failure:
        raise Failure("error", f"{text[:80]!r}: {failure.message}") from None


class ExitPoint(Point):
    """Is passed at a function's first line, and records at its return."""

    def passed(self, frame: FrameType) -> None:
        if not self.is_spent() and not only_defines(frame) and self.around.following.find(frame, self) is None:
            self.around.following.add(frame, self, _Exit(self))


class _Exit(Follower):
    def __init__(self, point: ExitPoint) -> None:
        self.point = point

    def returned(self, frame: FrameType, value: Any) -> None:
        bound = {"$return": value}
        stopper = self.point.judge(frame, bound)
        if stopper:
            self.point.around.stop(frame, [stopper], bound)


class ExceptionPoint(Point):
    def catches(self, error: BaseException, how: str) -> bool:
        """how is caught, uncaught or unhandled. A class matches by its own name or the end of its full one."""
        wanted = "." + self.spec["exception"]
        if wanted == ".BaseException" and is_a(error, (SystemExit, GeneratorExit)):  # these are ordinary ways to end
            return False
        names = (f".{module_of(cls)}.{short_name(cls)}" for cls in class_of(error).mro)
        return bool(self.spec[how]) and any(name.endswith(wanted) for name in names)

    def judge_exception(self, stack: Stack, error: BaseException) -> Stopper | None:
        return self.judge(stack[0][0], {"$exception": error}, stack)
