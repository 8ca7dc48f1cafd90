"""The calls that are allowed below the level Eval: built-in functions and methods that change nothing."""

from __future__ import annotations

import math
from collections import OrderedDict, deque
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, MethodType
from typing import Any, Callable

from .access import attribute, iterate, stored_keys, truth
from .classes import MISSING, class_of, described, is_a, module_of
from .inert import COMPARING, CONVERTING, EQUATING, disguise, is_native, own_method, require_inert
from .leaves import is_text
from .operators import MAX_BITS, binary, cost, shown, too_large, trace_secrets
from .scope import EVAL, GETTERS, MAX_STEPS, Absent, Scope
from .secrecy import names_secret
from .shapes import unwrapped

Guard = Callable[..., Any]  # of the scope, the function, and its arguments
_guards: dict[int, Guard] = {}
_NUMERIC = (*CONVERTING, "__abs__", "__divmod__", "__rdivmod__", "__buffer__")
_SIZED = {id(cls) for cls in (str, bytes, list, tuple, dict, set)}
_add = binary("add")


class Lambda:
    """A lambda of the expression. Its body is interpreted under the same level."""

    __slots__ = ("__run__",)

    def __init__(self, run: Callable[..., Any]) -> None:
        self.__run__ = run  # a name that no value tree shows

    def __call__(self, *args: Any) -> Any:
        return self.__run__(*args)


def _guarding(*functions: object) -> Callable[[Guard], Guard]:
    def register(guard: Guard) -> Guard:
        _guards.update((id(function), guard) for function in functions)
        return guard

    return register


def call(scope: Scope, function: Any, /, *args: Any, **named: Any) -> Any:
    if function is len and len(args) == 1 and id(type(args[0])) in _SIZED and not named:
        return len(args[0])
    if any(map(names_secret, args)):
        scope.secret = True
    if scope.level == EVAL:
        owner = function.__self__ if is_a(function, (MethodType, BuiltinFunctionType)) else None
        return trace_secrets(scope, [owner, args, named], function(*args, **named))
    if type(function) is Lambda:
        return function(*args, **named)
    guard = _guards.get(id(function))
    if guard:
        return guard(scope, function, *args, **named)
    if type(function) is MethodDescriptorType and args and is_a(args[0], function.__objclass__):
        function, args = function.__get__(args[0]), args[1:]
    if type(function) is BuiltinFunctionType and _is_reading_method(function):
        return _method(scope, function, args, named)
    if is_a(function, type) and described(function).standard_names[0] in _VALUE_CLASSES:
        return _numeric(scope, function, *args, **named)
    return scope.require(EVAL, f"calling {_name(function)} could change the program", "read the fields that it uses")


def _name(function: Any) -> str:
    inner: Any = function.__func__ if type(function) is MethodType else function
    if is_a(inner, (FunctionType, BuiltinFunctionType, MethodDescriptorType)):
        return f"{str.__str__(inner.__name__)}()"
    return f"{described(inner).name}()" if is_a(inner, type) else f"a {class_of(inner).name}"


_guarding(id, callable, slice)(lambda _, function, *args: function(*args))
_guarding(bool)(lambda scope, _, value=False: truth(scope, value))


@_guarding(type)
def _type(scope: Scope, _: Any, *args: Any) -> Any:
    return type(args[0]) if len(args) == 1 else scope.require(EVAL, "that would make a class")


@_guarding(len)
def _len(scope: Scope, _: Any, value: Any) -> int:
    found = own_method(unwrapped(value), ("__len__",))
    if found:
        scope.require(GETTERS, f"len would run {found}", "take that of a collection among its fields")
    return len(value)


@_guarding(str, repr, ascii, format)
def _show(scope: Scope, function: Any, *args: Any, **named: Any) -> Any:
    if not args or named or (function is str and len(args) > 1):
        return _numeric(scope, function, *args, **named)
    return shown(scope, function, *args)


_VALUE_CLASSES = ("decimal.Decimal", "datetime.date", "datetime.datetime", "datetime.timedelta")
_MATH = "ceil copysign cos exp fabs floor isclose isfinite isinf isnan log log10 log2 sin sqrt tan trunc"


@_guarding(int, float, complex, abs, round, divmod, chr, ord, bin, hex, oct, range, *map(vars(math).get, _MATH.split()))
def _numeric(scope: Scope, function: Any, /, *args: Any, **named: Any) -> Any:
    given = [*args, *named.values()]
    for value in given:
        require_inert(scope, EVAL, value, _NUMERIC)
        if function is str:  # a codec is looked up by name, and may be the program's
            scope.require(EVAL, "that would run a codec", "use .decode()")
        if is_text(value) and cost(value) > MAX_BITS // 256:
            raise too_large()
        if class_of(value).standard_names[0] == "decimal.Decimal" and abs(value.adjusted()) > MAX_BITS // 4:
            raise too_large()
    if function is round and any(type(digits) is int and abs(digits) > MAX_BITS // 4 for digits in given[1:]):
        raise too_large()
    return function(*args, **named)


@_guarding(isinstance, issubclass)
def _is_instance(scope: Scope, function: Any, value: Any, classes: Any) -> bool:
    if type(classes) is tuple:
        return any(_is_instance(scope, function, value, one) for one in classes)
    hook = class_of(classes).lookup("__instancecheck__" if function is isinstance else "__subclasscheck__")
    if not is_a(classes, type) or not is_native(hook) or disguise(value) or (function is issubclass and not is_a(value, type)):
        scope.require(GETTERS, f"{function.__name__} would ask the class or the object", "use type(…) is …")
    return bool(function(value, classes))


@_guarding(getattr, hasattr)
def _get_attribute(scope: Scope, function: Any, value: Any, name: Any, default: Any = MISSING) -> Any:
    try:
        found = attribute(scope, value, str.__str__(name))
    except (Absent, AttributeError):
        if function is getattr and default is MISSING:
            raise
        return default if function is getattr else False
    return found if function is getattr else True


@_guarding(vars)
def _vars(scope: Scope, _: Any, value: Any = MISSING) -> Any:
    return scope.variables() if value is MISSING else attribute(scope, value, "__dict__")


def hashable(scope: Scope, value: Any) -> Any:
    if scope.level < EVAL:
        require_inert(scope, EVAL, value, EQUATING)
    return value


@_guarding(list, tuple, set, frozenset)
def _collect(scope: Scope, function: Any, source: Any = (), /) -> Any:
    elements = list(iterate(scope, source))
    if function is list or function is tuple:
        return function(elements)
    hashable(scope, elements)
    return function(source if type(source) is set or type(source) is frozenset else elements)  # a copy keeps its order


def pairs_of(scope: Scope, mapping: Any) -> Any:
    """What ** gives."""
    if scope.level < EVAL:
        mapping = unwrapped(mapping)
        if not is_a(mapping, dict) or own_method(mapping, ("__iter__", "keys", "__getitem__")):
            scope.require(EVAL, f"unpacking a {class_of(mapping).name} would run its code")
        hashable(scope, list(iterate(scope, mapping)))
    return {**mapping}


@_guarding(dict)
def _dict(scope: Scope, _: Any, source: Any = (), /, **named: Any) -> Any:
    could_have_keys = class_of(source).lookup("keys") is not MISSING or own_method(source, ("__getattr__", "__getattribute__"))
    if could_have_keys and id(source) not in scope.iterators:
        return dict(pairs_of(scope, source), **named)
    pairs = [list(iterate(scope, pair)) for pair in iterate(scope, source)]
    hashable(scope, [pair[:1] for pair in pairs])
    return dict(pairs, **named)


@_guarding(any, all)
def _quantify(scope: Scope, function: Any, source: Any) -> Any:
    return function(truth(scope, element) for element in iterate(scope, source))


@_guarding(sum)
def _sum(scope: Scope, _: Any, source: Any, /, start: Any = 0) -> Any:
    elements = list(iterate(scope, source))
    total = start
    for element in elements:
        total = _add(scope, total, element)
    # Since Python 3.12 sum adds floats more exactly than + does.
    return sum(elements, start) if is_a(total, (float, complex)) or is_text(start) else total


@_guarding(sorted, min, max)
def _order(scope: Scope, function: Any, /, *args: Any, key: Any = None, **named: Any) -> Any:
    def checked_key(element: Any) -> Any:
        rank = element if key is None else call(scope, key, element)
        require_inert(scope, EVAL, rank, COMPARING)
        return rank

    require_inert(scope, EVAL, named.get("reverse"), ("__bool__", "__len__", "__index__"), deep=False)
    return function(*((iterate(scope, args[0]),) if len(args) == 1 else args), key=checked_key, **named)


@_guarding(enumerate, zip, iter)
def _combine(scope: Scope, function: Any, /, *args: Any, **named: Any) -> Any:
    sources = len(args) if function is zip else 1
    require_inert(scope, EVAL, [args[sources:], named], (*CONVERTING, "__bool__", "__len__"))
    return scope.own(function(*(iterate(scope, source) for source in args[:sources]), *args[sources:], **named))


@_guarding(reversed)
def _reversed(scope: Scope, _: Any, source: Any) -> Any:
    require_inert(scope, EVAL, source, ("__reversed__", "__len__", "__getitem__"), deep=False)
    elements = list(iterate(scope, source))
    reversed(source)  # which refuses what has no order
    return scope.own(reversed(elements))


@_guarding(map, filter)
def _apply(scope: Scope, function: Any, each: Any, *sources: Any) -> Any:
    def run(*args: Any) -> Any:
        result = args[0] if each is None and function is filter else call(scope, each, *args)
        return truth(scope, result) if function is filter else result

    return scope.own(function(run, *(iterate(scope, source) for source in sources)))


@_guarding(next)
def _next(scope: Scope, _: Any, iterator: Any, *default: Any) -> Any:
    if id(iterator) not in scope.iterators:
        scope.require(EVAL, f"next would use up part of the {class_of(iterator).name}")
    return next(iterator, *default)


_TEXT_METHODS = """capitalize casefold center count decode encode endswith find hex index isalnum isalpha isascii isdecimal
    isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join ljust lower lstrip partition
    removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip
    swapcase title upper zfill"""
_METHODS: tuple[tuple[Any, list[str]], ...] = (
    ((str, bytes, bytearray), _TEXT_METHODS.split()),
    ((int, float, complex), "as_integer_ratio bit_count bit_length conjugate hex is_integer".split()),
    ((list, tuple, deque), "count index".split()),
    (dict, "get items keys values".split()),
    ((set, frozenset), "difference intersection isdisjoint issubset issuperset symmetric_difference union".split()),
)
_VALUE_METHODS = """date is_finite is_nan is_signed is_zero isoformat isoweekday time timestamp toordinal total_seconds
    utcoffset weekday""".split()
_CODECS = ("utf8", "ascii", "latin1", "strict", "replace", "ignore")


def _is_reading_method(method: Any) -> bool:
    owner, name = method.__self__, method.__name__
    if module_of(type(owner)) in ("datetime", "decimal"):
        return name in _VALUE_METHODS
    return any(is_a(owner, classes) and name in names for classes, names in _METHODS)


def _method(scope: Scope, method: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    owner, name = method.__self__, method.__name__
    if is_a(owner, dict):
        if name == "get" and 1 <= len(args) <= 2 and not named:
            return dict.get(stored_keys(scope, owner, args[0]), *args)
        if is_a(owner, OrderedDict):
            require_inert(scope, EVAL, owner, (), deep=False)
        return method(*args, **named)
    if name == "join" or is_a(owner, (set, frozenset)):
        args = tuple(arg if type(arg) is set or type(arg) is frozenset else list(iterate(scope, arg)) for arg in args)
    require_inert(scope, EVAL, [owner, args, named], (*EQUATING, "__index__", "__buffer__", "__bool__"))
    if is_text(owner):
        _check_text_method(scope, owner, name, [*args, *named.values()])
    result = method(*args, **named)
    scope.spend(cost(result))
    return result


def _check_text_method(scope: Scope, text: Any, name: str, args: list[Any]) -> None:
    grown = 0
    if name in ("encode", "decode") and any(str(arg).lower().replace("-", "") not in _CODECS for arg in args if type(arg) is str):
        scope.require(EVAL, "that would load a codec", "use utf-8, ascii or latin-1")
    elif name in ("center", "ljust", "rjust", "zfill") and args and is_a(args[0], int):
        grown = cost(" ", int.__add__(args[0], 0))
    elif name == "replace" and len(args) > 1 and is_text(args[0]):
        grown = cost(args[1], (str if is_a(text, str) else bytes if is_a(text, bytes) else bytearray).count(text, args[0]))
    elif name == "join" and args:
        grown = cost(text, len(args[0]))
    if grown > MAX_STEPS:
        raise too_large()
