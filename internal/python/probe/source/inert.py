"""Decides whether an operation on a value would run only Python's own code."""

from __future__ import annotations

import re
from array import array
from collections import OrderedDict, defaultdict, deque
from functools import partial
from types import (
    AsyncGeneratorType,
    BuiltinFunctionType,
    ClassMethodDescriptorType,
    CodeType,
    CoroutineType,
    FrameType,
    FunctionType,
    GeneratorType,
    MethodDescriptorType,
    ModuleType,
    SimpleNamespace,
    TracebackType,
    WrapperDescriptorType,
)
from typing import Any

from .classes import MISSING, class_of, described, is_a, module_of
from .leaves import is_enum, is_standard_zone
from .scope import CHARS_IN_STEP, GETTERS, Scope
from .shapes import VIEWS, error_part, shape_of, viewed

SCALARS = {id(cls) for cls in (int, float, complex, bool, str, bytes, type(None))}
COMPARING = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__hash__")
EQUATING = ("__eq__", "__ne__", "__hash__")
SHOWING = ("__str__", "__repr__", "__format__")
CONVERTING = ("__index__", "__int__", "__float__", "__complex__", "__trunc__", "__round__", "__floor__", "__ceil__")
# Standard code asks isinstance of its arguments, and reads a subclass through these.
_ALWAYS = ("__getattribute__", "__getattr__", "__iter__", "__len__", "__getitem__", "__contains__", "items", "keys")
_METHODS = (WrapperDescriptorType, MethodDescriptorType, ClassMethodDescriptorType)
_OBJECT_CLASS = vars(object)["__class__"]

_TRUSTED = SCALARS | {
    id(cls)
    for cls in (
        *(object, type, bytearray, list, tuple, dict, set, frozenset, range, slice, *VIEWS, type(...)),
        *(deque, OrderedDict, defaultdict, array, partial, SimpleNamespace, ModuleType, re.Pattern, re.Match),
        *(FunctionType, BuiltinFunctionType, GeneratorType, CoroutineType, AsyncGeneratorType),
        *(CodeType, FrameType, TracebackType),
        *map(type, (OrderedDict().keys(), OrderedDict().values(), OrderedDict().items())),
    )
}
_TRUSTED_NAMES = {"decimal.Decimal", *(f"datetime.{n}" for n in ("date", "time", "datetime", "timedelta", "timezone"))}
# The special methods that these write in Python read only the value's own fields.
_TRUSTED_MODULES = ("enum", "uuid", "pathlib", "fractions")


def is_trusted(cls: type) -> bool:
    """Whether the methods that a class defines in C do what they say, and pass nothing on to a target."""
    if id(cls) in _TRUSTED or described(cls).standard_names[0] in _TRUSTED_NAMES:
        return True
    return issubclass(cls, BaseException) and module_of(cls) == "builtins"


def is_native(method: Any) -> bool:
    if method is MISSING or method is None:
        return True
    return is_a(method, _METHODS) and is_trusted(method.__objclass__)


def _is_standard(method: Any, value: object) -> bool:
    if type(method) is not FunctionType:
        return False
    module = dict.get(method.__globals__, "__name__")
    if type(module) is not str:
        return False
    if module == "collections":  # a namedtuple's
        return method.__name__ == "__repr__" and is_a(value, tuple)
    module = module.partition(".")[0]
    if module == "enum":
        return method.__name__ == "__hash__" or (method.__name__ in SHOWING and _is_simple_member(value))
    return module in _TRUSTED_MODULES and module_of(type(value)).partition(".")[0] == module


def _is_simple_member(value: object) -> bool:
    known = class_of(value)
    standard = module_of(type(type(value))) == "enum" and module_of(type(known.lookup("name"))) in ("enum", "types")
    return is_enum(value) and standard and id(type(known.dict_of(value).get("_value_"))) in SCALARS


def own_method(value: object, methods: tuple[str, ...]) -> str:
    """Names the first of the methods that is the program's own, or gives ""."""
    if id(type(value)) in SCALARS:
        return ""
    known = class_of(value)
    for name in methods:
        method = known.lookup(name)
        if not is_native(method) and not _is_standard(method, value):
            return f"{known.name}.{name}"
    return ""


def disguise(value: object) -> str:
    """Names what isinstance would run, as it asks for __class__."""
    known = class_of(value)
    if known.lookup("__class__") is not _OBJECT_CLASS:
        return f"{known.name}.__class__"
    return own_method(value, ("__getattribute__",))


def own_method_within(scope: Scope, root: Any, methods: tuple[str, ...], deep: bool = True) -> str:
    """As own_method, for all that a comparison or a conversion of the value would reach."""
    pending = [root]
    while pending:
        value = pending.pop()
        cls = type(value)
        if id(cls) in SCALARS:
            if cls is str or cls is bytes:
                scope.spend(len(value) // CHARS_IN_STEP)
            continue
        shape = shape_of(value)
        if not shape.is_bare:
            standard = any(base is not object and is_trusted(base) for base in shape.mro) and not is_a(value, type)
            found = own_method(value, methods + _ALWAYS if standard else methods) or disguise(value)
            if found:
                return found
            if not is_standard_zone(_zone(value)):
                return f"{class_of(_zone(value)).name}.utcoffset"
        if deep:
            pending += _reached(scope, value, methods is SHOWING)
    return ""


def _zone(value: object) -> object:
    known = class_of(value)
    for base, name in zip(known.mro, known.standard_names):
        if name in ("datetime.datetime", "datetime.time"):
            return vars(base)["tzinfo"].__get__(value)
    return None


def _reached(scope: Scope, value: Any, shown: bool) -> list[Any]:
    shape = shape_of(value)
    if is_a(value, VIEWS) and is_a(viewed(value), OrderedDict):
        return [viewed(value)]
    if shape.base is not None:
        size = shape.size(value)
        scope.spend(size + 1)
        found = shape.part(value, 0, size)
        if shape.is_map:
            found = [half for pair in found for half in pair]
        if shape.base is OrderedDict and not shape.keeps_own_order(value):
            found.append(_Opaque())
        return found + ([vars(defaultdict)["default_factory"].__get__(value)] if is_a(value, defaultdict) else [])
    if is_a(value, slice):
        return [value.start, value.stop, value.step]
    if shape.is_error and shown:
        return [error_part(value, "args"), *(slot.__get__(value) for _, slot in shape.slots if is_trusted(slot.__objclass__))]
    if is_a(value, (tuple, SimpleNamespace, partial)):
        scope.spend(len(shape.slots) + len(shape.tuple_fields) + 1)
        return [member for _, member in shape.fields(value)]
    if shown and is_a(value, (ModuleType, BuiltinFunctionType, re.Match)):  # their repr asks other objects
        return [_Opaque()]
    return []


class _Opaque:
    """Stands for a part that cannot be vouched for."""

    def __getattribute__(self, name: str) -> Any:
        raise AttributeError(name)


def require_inert(scope: Scope, level: int, value: Any, methods: tuple[str, ...], deep: bool = True) -> None:
    """Refuses the operation if it would run the program's code, and the scope's level is below this one."""
    if scope.level >= level and level == GETTERS:
        if id(type(value)) not in SCALARS:
            scope.require(level, "")
        return
    found = own_method_within(scope, value, methods, deep)
    if found:
        what = "code of the program" if "_Opaque" in found else found
        instead = 'compare its fields, or use "is"' if methods is EQUATING or methods is COMPARING else "read its fields"
        scope.require(level, f"that would run {what}", instead)
