"""Values that show as text. Each reader calls the method of a standard class, never that of a subclass."""

from __future__ import annotations

import sys
from types import (
    AsyncGeneratorType,
    BuiltinFunctionType,
    CodeType,
    CoroutineType,
    FrameType,
    FunctionType,
    GeneratorType,
    MethodType,
    ModuleType,
    TracebackType,
)
from typing import Any, Callable, Dict

from .classes import class_of, described, is_a, module_of, standard_name

Node = Dict[str, Any]  # a record.Value
Reader = Callable[[Any, Any, int], Node]  # of a value, the standard class that it is of, and the longest text

_MAX_DECIMAL_BITS = 400_000  # converting takes quadratic time
_CHUNK_DIGITS = 600  # the least that sys.set_int_max_str_digits allows
_CHUNK = 10**_CHUNK_DIGITS


def identity(value: object) -> str:
    return format(id(value) >> 4, "x")


def _text(text: str, longest: int) -> Node:
    return {"k": "s", "v": text} if len(text) <= longest else {"k": "s", "v": text[:longest], "n": len(text)}


def _label(value: object, text: str) -> Node:
    return {"k": "u", "v": f"<{text[:200]}>", "i": identity(value)}


def _int(value: Any, _: Any, longest: int) -> Node:
    number = int.__add__(value, 0)
    if number.bit_length() > _MAX_DECIMAL_BITS:
        return {**_text(hex(number), longest), "m": "too long to show in decimal"}
    rest, chunks = abs(number), []
    while rest >= _CHUNK:
        rest, low = divmod(rest, _CHUNK)
        chunks.append(str(low).zfill(_CHUNK_DIGITS))
    return {"k": "p", "v": "-" * (number < 0) + str(rest) + "".join(reversed(chunks))}


def _number(value: Any, base: Any, _: int) -> Node:
    return {"k": "p", "v": base.__repr__(value)}


def _str(value: Any, _: Any, longest: int) -> Node:
    node = {"k": "s", "x": True, "v": str.__getitem__(value, slice(longest))}
    if str.__len__(value) > longest:
        node.update(n=str.__len__(value), i=identity(value))
    return node


def _bytes(value: Any, base: Any, longest: int) -> Node:
    node: Node = {"k": "s", "v": repr(bytes(base.__getitem__(value, slice(longest))))}
    if base.__len__(value) > longest:
        node.update(n=base.__len__(value), i=identity(value))
    return node


def _by(method: str) -> Reader:
    return lambda value, base, longest: _text(getattr(base, method)(value), longest)


def is_standard_zone(zone: object) -> bool:
    return zone is None or standard_name(type(zone)) in ("datetime.timezone", "zoneinfo.ZoneInfo")


def _moment(value: Any, base: Any, longest: int) -> Node:
    zone = base.tzinfo.__get__(value)
    if is_standard_zone(zone):
        return _text(base.isoformat(value), longest)
    parts = ("year", "month", "day", "hour", "minute", "second", "microsecond")
    naive = base(*(getattr(base, part).__get__(value) for part in parts if hasattr(base, part)))
    return {**_text(naive.isoformat(), longest), "m": f"in a time zone of the class {class_of(zone).name}"}


def _uuid(value: Any, base: Any, longest: int) -> Node:
    digits = int.__format__(vars(base)["int"].__get__(value), "032x")
    return _text("-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:])), longest)


def _fraction(value: Any, base: Any, longest: int) -> Node:
    parts = (_int(vars(base)[name].__get__(value), int, longest)["v"] for name in ("_numerator", "_denominator"))
    return _text("/".join(parts), longest)


def _path(value: Any, base: Any, longest: int) -> Node:
    if module_of(type(value)).partition(".")[0] == "pathlib":
        return _text(base.__str__(value), longest)
    # A subclass may override whatever __str__ uses, so a standard path is made of the same parts.
    slots = vars(base)
    parts = slots["_raw_paths" if "_raw_paths" in slots else "_parts"].__get__(value)
    windows = "pathlib.PureWindowsPath" in class_of(value).standard_names
    twin = sys.modules["pathlib"].PureWindowsPath if windows else base
    return _text(str(twin(*map(str.__str__, parts))), longest)


def _enum(value: Any, _: Any, longest: int) -> Node:
    own = class_of(value).dict_of(value)
    name = own.get("_name_")
    return {"k": "e", "v": name if type(name) is str else _int(own["_value_"], int, longest)["v"]}


def _function(value: Any, *_: Any) -> Node:
    if type(value) is MethodType:
        inner = value.__func__
        return _label(value, f"method {str.__str__(inner.__qualname__)}" if type(inner) is FunctionType else "method")
    return _label(value, f"function {str.__str__(value.__qualname__ if type(value) is FunctionType else value.__name__)}")


def _module(value: Any, *_: Any) -> Node:
    name = class_of(value).dict_of(value).get("__name__")
    return _label(value, f"module {name}" if type(name) is str else "module")


def _suspended(prefix: str) -> Reader:
    def read(value: Any, base: Any, _: int) -> Node:
        frame = getattr(value, f"{prefix}_frame")
        state = "finished" if frame is None else f"at line {frame.f_lineno}"
        return _label(value, f"{base.__name__} {str.__str__(value.__qualname__)}, {state}")

    return read


_BUILT_IN: dict[type, Reader] = {
    bool: _number,
    int: _int,
    float: _number,
    complex: _number,
    str: _str,
    bytes: _bytes,
    bytearray: _bytes,
    range: _by("__repr__"),
    type(...): _by("__repr__"),
    type(NotImplemented): _by("__repr__"),
    FunctionType: _function,
    BuiltinFunctionType: _function,
    MethodType: _function,
    ModuleType: _module,
    GeneratorType: _suspended("gi"),
    CoroutineType: _suspended("cr"),
    AsyncGeneratorType: _suspended("ag"),
    type: lambda value, *_: _label(value, f"class {described(value).name}"),
    CodeType: lambda value, *_: _label(value, f"code {value.co_name}"),
    FrameType: lambda value, *_: _label(value, f"frame of {value.f_code.co_name}"),
    TracebackType: lambda value, *_: _label(value, f"traceback at line {value.tb_lineno}"),
}
_BY_ID = {id(cls): reader for cls, reader in _BUILT_IN.items()}
_BY_NAME: dict[str, Reader] = {
    "decimal.Decimal": _by("__str__"),
    "fractions.Fraction": _fraction,
    "datetime.datetime": _moment,
    "datetime.time": _moment,
    "datetime.date": _by("isoformat"),
    "datetime.timedelta": _by("__str__"),
    "datetime.timezone": _by("__str__"),
    "uuid.UUID": _uuid,
    "pathlib.PurePath": _path,
}


def is_enum(value: object) -> bool:
    return "enum.Enum" in class_of(value).standard_names


def is_text(value: object) -> bool:
    return is_a(value, (str, bytes, bytearray))


def find_reader(cls: type) -> tuple[Reader, type] | None:
    known = described(cls)
    if "enum.Enum" in known.standard_names:
        return _enum, cls
    for base, name in zip(known.mro, known.standard_names):
        reader = _BY_ID.get(id(base)) or _BY_NAME.get(name)
        if reader:
            return reader, base
    return None
