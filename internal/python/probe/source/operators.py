"""Operators and formatting. They are Python's own, after a check of what they would run and how much they would make."""

from __future__ import annotations

import ast
import operator
import re
from collections import deque
from typing import Any, Callable

from .access import iterate, stored_keys
from .classes import MISSING, class_of, is_a
from .inert import COMPARING, EQUATING, SCALARS, SHOWING, own_method, require_inert
from .leaves import is_text
from .scope import CHARS_IN_STEP, EVAL, GETTERS, MAX_STEPS, Failure, Scope
from .shapes import KEYS, VIEWS, secrets_in, shape_of, unwrapped, viewed

MAX_BITS = 100_000
_TEXTS_TRACED = 1000
_WIDE_FIELD = re.compile(r"%(\([^)]*\))?[-#0 +]*(\d*\.)?\d{6}")
_GIVEN_WIDTH = re.compile(r"%[-#0 +]*(\d*\.)?\*")
_WIDE_SPEC = re.compile(r"\d{6}")

BINARY = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.BitAnd: "and",
}
UNARY = {ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"}
_COMPARISONS = {ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
_SEQUENCES = (str, bytes, bytearray, list, tuple, deque)

Operator = Callable[[Scope, Any, Any], Any]


def too_large() -> Failure:
    return Failure("error", f"the result would be too large; the limits are {MAX_STEPS:,} elements and {MAX_BITS:,} bits")


def cost(value: Any, times: int = 1) -> int:
    """The steps that making this many copies of a value takes."""
    for base in _SEQUENCES:
        if is_a(value, base):
            return base.__len__(value) * times // (CHARS_IN_STEP if is_text(value) else 1)
    return int.bit_length(value) * times // CHARS_IN_STEP if is_a(value, int) else 0


def _check_growth(name: str, left: Any, right: Any) -> None:
    """Refuses, at any level, what would hold the interpreter's lock for long. Nothing can interrupt that."""
    if name == "mul" and is_a(left, int) and not is_a(right, int):
        left, right = right, left
    if class_of(right).standard_names[0] == "fractions.Fraction" and name == "pow":
        right = int(right)
    if not is_a(right, int):
        return
    count = int.__add__(right, 0)
    if class_of(left).standard_names[0] == "fractions.Fraction":
        left, count = max(abs(left.numerator), left.denominator), abs(count)
    if is_a(left, int):
        bits = int.bit_length(left)
        grown = {"mul": bits + count.bit_length(), "pow": (bits - 1) * count, "lshift": bits and bits + count}[name]
        if grown > MAX_BITS and bits:
            raise too_large()
    elif name == "mul" and cost(left, count) > MAX_STEPS:
        raise too_large()


def binary(name: str) -> Operator:
    apply, methods = getattr(operator, f"__{name}__"), (f"__{name}__", f"__r{name}__")
    grows = name in ("mul", "pow", "lshift")

    def run(scope: Scope, left: Any, right: Any) -> Any:
        if grows:
            _check_growth(name, left, right)
        if name == "mod" and is_text(left):
            return _percent(scope, left, right)
        if scope.level == EVAL:
            return apply(left, right)
        if id(type(left)) not in SCALARS or id(type(right)) not in SCALARS:
            hashes = is_a(left, (set, frozenset, dict, *VIEWS)) or is_a(right, VIEWS)
            for operand in (left, right):
                require_inert(scope, EVAL, operand, (*methods, "__index__", "__buffer__"), deep=False)
                if hashes:
                    _require_collection(scope, operand)
        result = apply(left, right)
        scope.spend(cost(result))
        return result

    return run


def _require_collection(scope: Scope, operand: Any) -> None:
    if class_of(operand).lookup("__iter__") is not MISSING or class_of(operand).lookup("__getitem__") is not MISSING:
        scope.spend(len(list(iterate(scope, operand))) if is_a(operand, range) else 0)
        iterate(scope, operand)
    require_inert(scope, EVAL, operand, EQUATING)


def unary(scope: Scope, name: str, value: Any) -> Any:
    if scope.level < EVAL:
        require_inert(scope, EVAL, value, (f"__{name}__",), deep=False)
    return getattr(operator, name)(value)


def comparison(kind: type[ast.cmpop]) -> Operator:
    if kind is ast.Is or kind is ast.IsNot:
        return lambda _, left, right: (left is right) is (kind is ast.Is)
    if kind is ast.In or kind is ast.NotIn:
        return lambda scope, left, right: _contains(scope, right, left) is (kind is ast.In)
    apply = getattr(operator, _COMPARISONS[kind])
    methods = EQUATING if kind is ast.Eq or kind is ast.NotEq else COMPARING

    def run(scope: Scope, left: Any, right: Any) -> Any:
        left_scalar, right_scalar = id(type(left)) in SCALARS, id(type(right)) in SCALARS
        if scope.level < EVAL and not (left_scalar and right_scalar):
            deep = not left_scalar and not right_scalar  # against a scalar, a collection's members are not asked
            require_inert(scope, EVAL, left, methods, deep)
            require_inert(scope, EVAL, right, methods, deep)
        return apply(left, right)

    return run


def _contains(scope: Scope, container: Any, wanted: Any) -> bool:
    if scope.level == EVAL:
        return wanted in container
    container = unwrapped(container)
    found = own_method(container, ("__contains__",))
    if found:
        scope.require(EVAL, f'"in" would run {found}', "search a collection among its fields")
    if is_a(container, (dict, set, frozenset, KEYS)):
        return wanted in stored_keys(scope, viewed(container) if is_a(container, KEYS) else container, wanted)
    if is_text(container) or (type(container) is range and type(wanted) is int):
        require_inert(scope, EVAL, wanted, ("__index__", "__buffer__"), deep=False)
        return wanted in container
    if is_a(container, VIEWS):
        require_inert(scope, EVAL, [container, wanted], EQUATING)
        return wanted in container
    if own_method(container, ("__iter__",)) and class_of(container).lookup("__contains__") is not MISSING:
        scope.require(EVAL, f"that would run {class_of(container).name}.__iter__")
    return any(element is wanted or _EQUAL(scope, element, wanted) for element in iterate(scope, container))


_EQUAL = comparison(ast.Eq)


def trace_secrets(scope: Scope, given: Any, result: Any) -> Any:
    """Marks text, or a collection of texts, that quotes a secret of what it was made from."""
    if scope.secret or id(type(given)) in SCALARS:
        return result
    parts = shape_of(result).part(result, 0, _TEXTS_TRACED) if is_a(result, (list, tuple, set, frozenset)) else [result]
    made = [_plain_text(part) for part in parts if is_text(part)]
    for secret in filter(None, map(_plain_text, secrets_in(given) if made else ())):
        spellings = {secret, repr(secret)[1:-1], ascii(secret)[1:-1]}
        scope.secret = scope.secret or any(spelling in text for spelling in spellings for text in made)
    return result


def _plain_text(text: Any) -> str:
    if is_a(text, str):
        return str.__str__(text)
    return (bytes if is_a(text, bytes) else bytearray).decode(text, "latin-1")


def shown(scope: Scope, convert: Callable[..., str], value: Any, *spec: Any) -> str:
    """str, repr, ascii or format."""
    if any(not is_a(one, str) or _WIDE_SPEC.search(one) for one in spec):
        raise too_large() if is_a(spec[0], str) else TypeError("the format must be a str")
    if spec and class_of(value).standard_names[0] == "decimal.Decimal" and abs(value.adjusted()) > MAX_STEPS:
        raise too_large()
    _require_showable(scope, value)
    text = convert(value, *spec)
    if scope.level < EVAL:
        scope.spend(cost(text))
    return trace_secrets(scope, value, text)  # type: ignore[no-any-return]


def _require_showable(scope: Scope, value: Any) -> None:
    if scope.level < EVAL:
        require_inert(scope, GETTERS, value, SHOWING)


def _percent(scope: Scope, template: Any, values: Any) -> Any:
    if _WIDE_FIELD.search(_plain_text(template).replace("%%", "")):
        raise too_large()
    if scope.level < EVAL:
        if _GIVEN_WIDTH.search(_plain_text(template)):
            scope.require(EVAL, "a width of * has no bound", "write the number")
        require_inert(scope, EVAL, template, ("__mod__",))
        require_inert(scope, EVAL, values, ("__rmod__", "__getitem__", "__missing__"), deep=False)
        require_inert(scope, GETTERS, values, ("__index__", "__int__", "__float__", "__bytes__", "__buffer__"))
        _require_showable(scope, values)
    return trace_secrets(scope, values, template % values)
