"""The bounded buffer between the program's threads and the debugger's connection."""

from __future__ import annotations

import json.encoder
from _thread import RLock  # type: ignore[attr-defined]
from time import monotonic, sleep
from typing import Any, Callable

CAPACITY = 16 << 20
MAX_HIT = 8 << 20
_MESSAGE = 1 << 20
_LONGEST_WAIT = 10.0
_WAIT_STEP = 0.005

# json.dumps would make such an encoder anew for each hit.
_json: Any = json.encoder
_chunks = _json.c_make_encoder(None, None, _json.encode_basestring_ascii, None, ":", ",", False, False, True)


def encode(value: object) -> str:
    return "".join(_chunks(value, 0))


class Outbox:
    """Holds record.Entry values as JSON. The passes that left no record ride on their breakpoint's next entry."""

    def __init__(self, send: Callable[[str], None]) -> None:
        self._send = send
        self._lock = RLock()  # a signal's handler may exit, and so flush, while its thread is in here
        self._sending = RLock()  # keeps batches in order
        self._entries: list[str] = []
        self._size = 0
        self._counts: dict[str, dict[str, Any]] = {}
        self.closed = False

    def count(self, point: str, why: str, began: float, failure: str = "") -> None:
        with self._lock:
            counts = self._counts.setdefault(point, {"bp": point, "held": 0})
            counts[why] = counts.get(why, 0) + 1
            counts["held"] += (monotonic() - began) * 1e6
            if failure and (why == "failed" or "failed" not in counts):
                counts["failure"] = failure

    def add(self, point: str, hit: dict[str, Any], began: float, waits: bool = False) -> bool:
        """Reports whether there was room."""
        text = encode(hit)
        if len(text) > MAX_HIT:
            text = encode(without_values(hit))
        deadline = began + _LONGEST_WAIT
        while waits and self._size + len(text) > CAPACITY and not self.closed and monotonic() < deadline:
            sleep(_WAIT_STEP)
        with self._lock:
            if self._size + len(text) <= CAPACITY:
                counts = self._counts.pop(point, None)
                held = int((monotonic() - began) * 1e6 + (counts.pop("held") if counts else 0))
                head = encode(counts)[:-1] if counts else '{"bp":' + encode(point)
                self._entries.append(f'{head},"held":{held},"hit":{text}}}')
                self._size += len(text)
                return True
        self.count(point, "dropped", began)
        return False

    def flush(self) -> None:
        with self._sending:
            with self._lock:
                entries, counts = self._entries, self._counts
                self._entries, self._counts, self._size = [], {}, 0
            entries += map(encode, counts.values())
            start = size = 0
            for end, entry in enumerate(entries, 1):
                size += len(entry)
                if size >= _MESSAGE or end == len(entries):
                    self._send(f"[{','.join(entries[start:end])}]")
                    start, size = end, 0


def without_values(hit: dict[str, Any]) -> dict[str, Any]:
    refusal = {"s": "error", "e": f"the hit's values take more than {MAX_HIT >> 20} MB; lower the limits on values"}
    captures = [{**result, "v": None, **refusal} for result in hit.get("captures", ())]
    return {**hit, "captures": captures, "variables": [], "before": []}
