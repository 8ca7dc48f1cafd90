"""Answers Tandem's calls, sends the records, and takes the probe out again."""

from __future__ import annotations

import atexit
import json
import os
import sys
from time import sleep
from typing import Any, Callable

from . import halts, places, watchdog
from .debugger import Debugger, Processor
from .outbox import MAX_HIT, Outbox, encode
from .points import ExceptionPoint, ExitPoint, Point, Surroundings
from .scope import SAFE, Failure, Reading
from .stops import Stops
from .tracers import Tracers
from .traces import RangePoint

_PREFIX = "#tandem-probe "
_TICK = 0.02
_PLAIN_CALLS = ("program", "unload", "arm", "disarm", "flush", "stopped", "frames", "release", "code_lines", "functions")


def install() -> None:
    debugger = Debugger()
    earlier = getattr(debugger.db, "_tandem_probe", None)
    if earlier is not None:
        earlier.unload()
    debugger.db._tandem_probe = Server(debugger)


class Server:
    """Calls run on pydevd's reader thread, but those that may run the program's code on the stopped thread.

    One thread of its own sends records and rings alarms. It ends with unload, or with pydevd.
    """

    code_lines = staticmethod(places.code_lines)
    functions = staticmethod(places.functions)

    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._outbox = Outbox(debugger.send_entries)
        self._points: dict[str, Point] = {}
        self._halts: dict[int, halts.Halt] = {}
        self._stops = Stops(debugger, self._outbox, self._points)
        self._around = Surroundings(self._outbox, debugger.identify, self._stops.stop)
        self._tracers = Tracers(debugger)
        self._watched = (False, False, False)
        debugger.patch(Processor, "on_evaluate_request", self._on_evaluate)
        debugger.patch(debugger.db, "on_disconnect", self._on_disconnect)
        debugger.patch(debugger.db, "dispose_and_kill_all_pydevd_threads", self._before_end)
        for name in ("_exit", "execv", "execve", "abort"):
            debugger.patch(os, name, self._before_end)
        atexit.register(self._send_all)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget)
        debugger.start_thread(self.tandem_records)

    def tandem_records(self) -> None:
        while not self._outbox.closed and not self._debugger.is_ending():
            sleep(_TICK)
            watchdog.check()
            self._report_untraced()
            if self._debugger.is_idle():  # pydevd's queue has no bound, so records wait here
                self._outbox.flush()
        self._forget()
        watchdog.check(everything=True)

    def _report_untraced(self) -> None:
        for thread in self._tracers.lost():
            self._debugger.send_untraced(thread)

    def _send_all(self) -> None:
        if not self._outbox.closed:
            self._report_untraced()
            self._outbox.flush()
            self._debugger.wait_until_sent()

    def _before_end(self, original: Callable[..., Any], *args: Any, **named: Any) -> Any:
        self._send_all()
        return original(*args, **named)

    def _on_disconnect(self, original: Callable[..., Any]) -> Any:
        self._forget()
        return original()

    def _forget(self) -> None:
        """Takes no lock, since after a fork its holder may be gone."""
        if self._outbox.closed:
            return
        self._outbox.closed = True
        self._points.clear()
        self._halts.clear()
        self._around.following.release()
        if any(self._watched):
            self._debugger.watch_exceptions(False, False, False, notify=False)
        self._debugger.unpatch()
        atexit.unregister(self._send_all)

    def _on_evaluate(self, original: Callable[..., Any], processor: Any, db: Any, request: Any) -> Any:
        text = request.arguments.expression
        if not text.startswith(_PREFIX):
            return original(processor, db, request)
        message = json.loads(text[len(_PREFIX) :])
        name, given = message["call"], message["with"] or {}
        if name in _PLAIN_CALLS:
            self._answer(request, lambda: getattr(self, name)(**given))
        else:
            self._read(request, name, given)
        return None

    def _answer(self, request: Any, job: Callable[[], Any]) -> None:
        try:
            answer = encode({"result": job()})
            if len(answer) > 2 * MAX_HIT:
                raise Failure("error", f"the answer takes {len(answer) >> 20} MB; lower the limits on values")
        except Failure as failure:
            answer = encode({"error": failure.message})
        except BaseException as error:
            answer = encode({"error": f"the probe failed: {type(error).__name__}: {error}"[:500]})
        self._debugger.respond(request, answer)

    def _read(self, request: Any, name: str, given: dict[str, Any]) -> None:
        halt = self._halts.setdefault(given.pop("halt"), halts.Halt())
        reading = Reading(given.pop("reading"))
        thread, depth = given.pop("thread", 0), given.pop("depth", 0)
        lazy = halt.getter_thread(given["ref"]) if name == "members" else 0
        stop = self._stops.parked.get(thread or lazy)

        def job() -> Any:
            if name == "members":
                return halt.members(reading=reading, **given)
            at = self._stops.position(thread, depth)
            if name == "exception":
                return halts.exception(at, reading, stop is not None and stop.caught)
            return getattr(halt, name)(at, reading, **given)

        if reading.level == SAFE or not (lazy or name in ("evaluate", "assign")):
            self._answer(request, job)
        elif stop is None or stop.busy:
            reading.level = SAFE
            reading.why_safe = "the thread is inside " + (
                "an earlier evaluation" if stop else "a call that has not returned to Python"
            )
            self._answer(request, job)
        else:
            self._debugger.run_on(thread or lazy, lambda: self._answer(request, lambda: self._stops.run_in(stop, job)))

    def program(self) -> dict[str, Any]:
        try:
            folder = os.getcwd()
        except OSError:
            folder = ""
        argv = [arg for arg in getattr(sys, "argv", ()) if type(arg) is str]
        version = sys.version.split()[0]
        return {"version": version, "pid": os.getpid(), "dir": folder, "executable": sys.executable, "argv": argv}

    def unload(self) -> None:
        if not self._outbox.closed:
            self._outbox.flush()
        self._forget()

    def arm(self, key: str, spec: dict[str, Any], reading: dict[str, Any]) -> None:
        if key in self._points:
            self._points[key].configure(spec, Reading(reading))
        else:
            kind = (
                ExceptionPoint if spec["exception"] else RangePoint if spec["endLine"] else ExitPoint if spec["atExit"] else Point
            )
            point = kind(self._around, spec, Reading(reading))
            if kind in (RangePoint, ExitPoint):
                self._around.following.prepare()
            self._points[key] = point
        self._watch_exceptions()

    def disarm(self, key: str) -> None:
        point = self._points.pop(key, None)
        if point:
            point.close()
        if not any(isinstance(other, (RangePoint, ExitPoint)) for other in self._points.values()):
            self._around.following.release()
        self._watch_exceptions()
        self.flush()

    def _watch_exceptions(self) -> None:
        specs = [point.spec for point in self._points.values() if isinstance(point, ExceptionPoint)]
        caught, uncaught, unhandled = (any(spec[how] for spec in specs) for how in ("caught", "uncaught", "unhandled"))
        if (caught, uncaught, unhandled) != self._watched:
            self._watched = caught, uncaught, unhandled
            self._debugger.watch_exceptions(caught, uncaught, unhandled)

    def flush(self) -> None:
        self._outbox.flush()

    def stopped(self, thread: int) -> list[dict[str, Any]]:
        stop = self._stops.parked.get(thread)
        if stop is None:
            return []
        stoppers, stop.stoppers = stop.stoppers, []
        return stoppers

    def frames(self, thread: int) -> list[places.Place]:
        return [places.place_of(*entry) for entry in self._stops.frames(thread)]

    def release(self, halt: int) -> None:
        self._halts.pop(halt, None)
