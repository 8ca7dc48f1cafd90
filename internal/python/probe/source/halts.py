"""Reading and changing a stopped thread: variables, members, evaluation, assignment, completion and the exception."""

from __future__ import annotations

import keyword
import re
from collections import deque
from inspect import CO_OPTIMIZED
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType
from typing import Any

from . import access
from .classes import class_of, is_a, namespace_of
from .expressions import Expression, Result, attempt, failed, message_of
from .inert import is_native
from .scope import EVAL, GETTERS, Failure, Reading, Scope
from .secrecy import is_secret_pair, names_secret
from .shapes import VALUES, NotRun, error_part, shape_of, unwrapped
from .trees import secret_values, tree

_MAX_REFS = 500_000
_MAX_PAGE = 10_000
_MAX_NAMES = 1000
_MAX_CAUSES = 16
_PLAIN_PATH = re.compile(r"[$\w]+(\.\w+|\[[^\[\]]*\]|\(\))*")
_BEING_TYPED = re.compile(r"(?<![\w$.\])'\"])(?:([$\w]+(?:\.\w+|\[[^\[\]]*\])*)\.)?([$\w]*)\Z")
_DEFINITIONS = (ModuleType, type, FunctionType, BuiltinFunctionType)


class Position:
    """A frame of a stopped thread, with $return or $exception if it has them."""

    def __init__(self, thread: int, frame: FrameType, bound: dict[str, Any]) -> None:
        self.thread, self.frame, self.bound = thread, frame, bound

    def scope(self, reading: Reading) -> Scope:
        return Scope(self.frame, reading, self.bound)


class _Held:
    """What a ref stands for: a value, or with a getter the value that a property of it would give."""

    def __init__(self, at: Position, value: Any, path: str, secret: bool, getter: str = "") -> None:
        self.at, self.value, self.path, self.secret, self.getter = at, value, path, secret, getter

    def member(self, value: Any, step: str, secret: bool = False) -> _Held:
        path = self.path + step if self.path and step else ""
        return _Held(self.at, value, path, self.secret or secret)


def _fields(value: Any) -> list[tuple[str, Any]]:
    if is_a(value, type):
        return [item for item in list(namespace_of(value).items()) if type(item[0]) is str and item[0][:2] != "__"]
    if is_a(value, ModuleType):
        return [item for item in shape_of(value).fields(value) if item[0][:2] != "__"]
    shape = shape_of(value)
    if shape.leaf:
        return [] if "enum.Enum" not in shape.known.standard_names else [("value", shape.known.dict_of(value).get("_value_"))]
    return shape.fields(value)


def _literal(key: Any) -> str:
    """A key as it can be typed, or ""."""
    kind = type(key)
    if kind is tuple and 0 < len(key) <= 8:
        parts = [_literal(part) if type(part) is not tuple else "" for part in key]
        return f"({', '.join(parts)}{',' * (len(key) == 1)})" if all(parts) else ""
    if kind is str or kind is bytes:
        return repr(key) if len(key) <= 200 else ""
    return repr(key) if key is None or kind is bool or (kind is int and key.bit_length() < 256) else ""


def _path_of(text: str) -> str:
    return text if _PLAIN_PATH.fullmatch(text) else f"({text})"


class Halt:
    def __init__(self) -> None:
        self._held: list[_Held] = []
        self._entries: dict[tuple[int, str], Any] = {}  # the key behind each row of a map or sequence that was shown

    def held(self, ref: int) -> _Held:
        if not 0 < ref <= len(self._held):
            raise Failure("error", "that value belongs to an earlier stop")
        return self._held[ref - 1]

    def getter_thread(self, ref: int) -> int:
        """The thread on which the property behind a ref must run, or zero if there is none."""
        return self.held(ref).at.thread if 0 < ref <= len(self._held) and self.held(ref).getter else 0

    def _ref(self, held: _Held) -> int:
        if len(self._held) >= _MAX_REFS:
            raise Failure("error", f"more than {_MAX_REFS:,} values have been opened at this stop; step or continue")
        self._held.append(held)
        return len(self._held)

    def _shown(self, name: str, held: _Held, reading: Reading, node: Any = None) -> Result:
        node = node or tree(held.value, reading.limits)
        if held.secret:
            node["c"] = True
        inner = unwrapped(held.value)
        shape = shape_of(inner)
        indexed = shape.size(inner) if shape.base is not None else 0
        ref = self._ref(held) if indexed or _fields(inner) else 0
        return {"name": name, "q": held.path, "v": node, "ref": ref, "indexed": indexed}

    def variables(self, at: Position, reading: Reading) -> dict[str, Any]:
        scope = at.scope(reading)
        found = scope.variables()
        found.pop("__class__", None)
        note = ""
        if not at.frame.f_code.co_flags & CO_OPTIMIZED:
            found = {name: value for name, value in found.items() if name[:2] != "__" and not is_a(value, _DEFINITIONS)}
        if len(found) > _MAX_NAMES:
            note = f"these are the first {_MAX_NAMES} of {len(found)} variables; evaluate the others by name"
        rows = []
        for name, value in [*at.bound.items(), *found.items()][:_MAX_NAMES]:
            secret = names_secret(at.frame.f_code.co_name if name == "$return" else name)
            rows.append(self._shown(name, _Held(at, value, name, secret), reading))
        return {"variables": rows, "note": note}

    def evaluate(self, at: Position, reading: Reading, text: str) -> Result:
        scope = at.scope(reading)
        try:
            expression = Expression(text, statements=True)
            value = attempt(scope, expression.value)
        except Failure as failure:
            return failed(scope, failure)
        held = _Held(at, value, _path_of(text.strip()), scope.secret or names_secret(text))
        return self._shown("", held, reading, expression.shown(scope, value)["v"])

    def members(self, ref: int, reading: Reading, named: bool, indexed: bool, start: int, count: int) -> list[Result]:
        held = self.held(ref)
        if held.getter:
            return [self._run_getter(held, reading)]
        value, rows = unwrapped(held.value), []
        if named:
            for name, member in _fields(value)[:_MAX_NAMES]:
                step = f".{name}" if name.isidentifier() and not keyword.iskeyword(name) else ""
                child = held.member(member, step, names_secret(name))
                if member is NotRun:
                    lazy = self._ref(_Held(held.at, value, child.path, child.secret, getter=name))
                    rows.append({"name": name, "q": child.path, "v": tree(member, reading.limits), "ref": lazy, "lazy": True})
                else:
                    rows.append(self._shown(name, child, reading))
        if indexed and shape_of(value).base is not None:
            rows += self._elements(ref, reading, start, min(count or reading.limits.elements, _MAX_PAGE))
        return rows

    def _elements(self, ref: int, reading: Reading, start: int, count: int) -> list[Result]:
        held = self.held(ref)
        value = unwrapped(held.value)
        shape, rows = shape_of(value), []
        hidden = secret_values(value, start, count) if shape.base is VALUES else []
        for index, member in enumerate(shape.part(value, start, count), start):
            if not shape.is_map:
                name = f"[{index}]"
                secret = (index == 1 and is_secret_pair(value)) or any(hidden[index - start : index - start + 1])
                child = held.member(member, name if is_a(value, (list, tuple, deque)) else "", secret)
                self._entries[ref, name] = index
            else:
                key, literal = member[0], _literal(member[0])
                name = f"[{literal}]" if literal else f"[{index}: {_key_label(key, reading)}]"
                child = held.member(member[1], name if literal else "", names_secret(key))
                self._entries[ref, name] = key
            rows.append(self._shown(name, child, reading))
        return rows

    def _run_getter(self, held: _Held, reading: Reading) -> Result:
        scope = held.at.scope(reading)

        def run(_: Scope) -> Any:
            scope.require(GETTERS, f"{held.getter} is a property")
            return access.run_getattr(scope, held.value, held.getter)

        try:
            value = attempt(scope, run)
        except Failure as failure:
            raise Failure("error", failure.message.partition(": ")[0] if held.secret else failure.message) from None
        return self._shown(held.getter, _Held(held.at, value, held.path, held.secret or scope.secret), reading)

    def assign(self, at: Position, reading: Reading, ref: int, name: str, text: str) -> Result:
        scope = at.scope(reading)
        secret = names_secret(name) or (ref != 0 and self.held(ref).secret)

        def run(_: Scope) -> Any:
            scope.require(EVAL, "an assignment changes the program")
            if not ref:
                place = Expression(name)
                place.store(scope, Expression(text).value(scope))
                return place.value(scope)
            owner, value = self.held(ref).value, Expression(text).value(scope)
            if (ref, name) in self._entries:
                owner[self._entries[ref, name]] = value
                return owner[self._entries[ref, name]]
            if name not in dict(_fields(owner)):
                raise access.no_attribute(owner, name)
            setattr(owner, name, value)
            return getattr(owner, name)

        try:
            stored = attempt(scope, run)
        except Failure as failure:
            return {"q": name, **failed(scope, failure)}
        return {**self._shown(name, _Held(at, stored, "" if ref else _path_of(name), secret or scope.secret), reading), "q": name}

    def complete(self, at: Position, reading: Reading, text: str) -> dict[str, Any]:
        scope, match = at.scope(reading), _BEING_TYPED.search(text[-500:])
        if match is None:
            return {"typed": "", "names": []}
        path, typed = match.groups()
        try:
            known = access.names_in(attempt(scope, Expression(path).value)) if path else {**scope.names(), **at.bound}
        except Failure:
            known = {}
        names = []
        for name in sorted(name for name in known if type(name) is str and name.lower().startswith(typed.lower())):
            member = known[name]
            if name.startswith("__") and not typed.startswith("_"):
                continue
            runs = is_a(member, (FunctionType, BuiltinFunctionType, classmethod, staticmethod)) or (
                member is not None and is_native(member)
            )
            kind = "method" if runs else "field" if path else "variable"
            names.append({"name": name, "kind": kind, "detail": "" if runs else class_of(member).name})
        return {"typed": typed, "names": names[:_MAX_NAMES]}


def _key_label(key: Any, reading: Reading) -> str:
    node = tree(key, reading.limits)
    return str(node.get("v") or f"<{node['t']}@{node.get('i', '')}>")[:80]


def exception(at: Position, reading: Reading, caught: bool) -> list[dict[str, Any]]:
    """The exception, and then what Python would print as its causes."""
    error, path = at.bound.get("$exception"), "$exception"
    if error is None:
        raise Failure("error", "the thread is not stopped at an exception")
    scope = at.scope(reading)
    chain: list[dict[str, Any]] = []
    seen = set()
    while error is not None and id(error) not in seen and len(chain) < _MAX_CAUSES:
        seen.add(id(error))
        message = {"q": f"str({path})", "v": tree(message_of(scope, error) or None, reading.limits)}
        chain.append({"type": class_of(error).name, "path": path, "message": message, "caught": caught or bool(chain)})
        link = "__cause__" if error_part(error, "__suppress_context__") else "__context__"
        error, path = error_part(error, link), f"{path}.{link}"
    return chain
