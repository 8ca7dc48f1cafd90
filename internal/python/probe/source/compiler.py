"""Turns an expression's syntax tree into closures, once, so that a hit only calls them."""

from __future__ import annotations

import ast
from itertools import islice
from typing import Any, Callable, Dict, Iterator

from . import access, calls, operators
from .classes import MISSING, class_of, plain_field, short_name
from .places import class_of_code, mangled
from .scope import EVAL, Absent, Failure, Scope, Unbound, nearest, parameters
from .secrecy import is_secret_pair, names_secret

Inner = Dict[str, Any]  # the variables of the expression's own comprehensions and lambdas
Run = Callable[[Scope, Inner], Any]


def stand_in(name: str) -> str:
    """Python cannot parse a name with $."""
    return f"__tandem_{name[1:]}__"


STAND_INS = {name: stand_in(name) for name in ("$return", "$exception")}
_WHERE_BOUND = {"$return": "where a function returns", "$exception": "where an exception is raised"}
_CONVERSIONS: dict[int, Callable[[Any], str]] = {ord("s"): str, ord("r"): repr, ord("a"): ascii}


class Unsupported(Exception):
    """Syntax that only Python itself evaluates, at the level Eval."""


def _null_break(text: str, node: ast.expr) -> Failure:
    return Failure("null_break", _segment(text, node))


def _segment(text: str, node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    if isinstance(node, ast.Call):
        return _segment(text, node.func) + ("(…)" if node.args or node.keywords else "()")
    whole = ast.get_source_segment(text, node) or "it"
    if isinstance(node, ast.Subscript):
        inner = ast.get_source_segment(text, node.value) or ""
        whole = whole[whole.index("[", whole.find(inner) + len(inner)) :]
    for name in STAND_INS:
        whole = whole.replace(stand_in(name), name)
    return whole


def is_private(name: str) -> bool:
    return name.startswith("__") and not name.endswith("__")


def attribute_name(scope: Scope, owner: object, name: str) -> str:
    """A private name means that of the frame's class, as in its source, or else that of a class of the object."""
    if not is_private(name):
        return name
    classes = [class_of_code(scope.frame), *map(short_name, class_of(owner).mro)]
    stored = access.names_in(owner)
    return next((mangled(cls, name) for cls in classes if mangled(cls, name) in stored), name)


def _variable(scope: Scope, name: str) -> Any:
    found = scope.find(mangled(class_of_code(scope.frame), name)) if is_private(name) else MISSING
    if found is MISSING:
        found = scope.find(name)
    if found is not MISSING:
        return found
    if name == "e" and "$exception" in scope.bound:
        return scope.bound["$exception"]
    foreign = {"null": "None", "true": "True", "false": "False", "this": "self"}.get(name)
    if foreign:
        raise Unbound(f"there is no variable {name}; did you mean {foreign}?")
    if "self" in scope.locals and name in access.names_in(scope.locals["self"]):
        raise Unbound(f"there is no variable {name}; did you mean self.{name}?")
    own = list(scope.variables())
    hint = nearest(name, [*own, *dict.keys(scope.frame.f_globals)]) or nearest(name, scope.frame.f_builtins)
    raise Unbound(f"there is no variable {name}" + (hint or f"; the frame has {', '.join(own[:12]) or 'none'}"))


def _argument(scope: Scope, index: int) -> Any:
    names = parameters(scope.frame.f_code)
    names = names[1:] if names[:1] in (("self",), ("cls",)) else names
    if index >= len(names):
        raise Absent(f"there is no args[{index}]; the parameters are ({', '.join(names)})")
    scope.secret = scope.secret or names_secret(names[index])
    return _variable(scope, names[index])


class Compiler(ast.NodeVisitor):
    def __init__(self, text: str) -> None:
        self.text = text

    def generic_visit(self, node: ast.AST) -> Run:
        raise Unsupported({"NamedExpr": '":="'}.get(type(node).__name__, type(node).__name__.lower()))

    def visit_Constant(self, node: ast.Constant) -> Run:
        value = node.value
        return lambda _scope, _inner: value

    def visit_Index(self, node: Any) -> Run:  # Python 3.8
        return self.visit(node.value)  # type: ignore[no-any-return]

    def visit_Name(self, node: ast.Name) -> Run:
        name, private = node.id, is_private(node.id)
        special = next((written for written in STAND_INS if stand_in(written) == name), "")

        def bound(scope: Scope, _: Inner) -> Any:
            if special not in scope.bound:
                raise Unbound(f"{special} has a value only {_WHERE_BOUND[special]}")
            scope.secret = scope.secret or (special == "$return" and names_secret(scope.frame.f_code.co_name))
            return scope.bound[special]

        def run(scope: Scope, inner: Inner) -> Any:
            if name in inner:
                return inner[name]
            found = MISSING if private else scope.find(name)
            return _variable(scope, name) if found is MISSING else found

        return bound if special else run

    def visit_Attribute(self, node: ast.Attribute) -> Run:
        base, name, text = self.visit(node.value), node.attr, self.text
        private = name.startswith("__")

        def run(scope: Scope, inner: Inner) -> Any:
            owner = base(scope, inner)
            found = MISSING if private else plain_field(owner, name)
            if found is not MISSING:
                return found
            if owner is None and not hasattr(None, name):
                raise _null_break(text, node.value)
            read = access.run_getattr if scope.level == EVAL else access.attribute
            return read(scope, owner, attribute_name(scope, owner, name) if private else name)

        return run

    def visit_Subscript(self, node: ast.Subscript) -> Run:
        base, index, text = self.visit(node.value), self.visit(node.slice), self.text
        of_args = isinstance(node.value, ast.Name) and node.value.id == "args"

        def run(scope: Scope, inner: Inner) -> Any:
            if of_args and scope.reading.agent_paths and "args" not in inner and scope.find("args") is MISSING:
                position = index(scope, inner)
                if type(position) is int and position >= 0:
                    return _argument(scope, position)
            owner = base(scope, inner)
            if owner is None:
                raise _null_break(text, node.value)
            key = index(scope, inner)
            try:
                found = owner[key] if scope.level == EVAL else access.item(scope, owner, key)
            except LookupError:
                raise access.no_key(scope, owner, key) from None
            scope.secret = scope.secret or names_secret(key) or (is_secret_pair(owner) and found is not owner[0])
            if scope.level < EVAL and type(key) is slice:
                scope.spend(operators.cost(found))
            return found

        return run

    def visit_Slice(self, node: ast.Slice) -> Run:
        parts = [self.visit(part or ast.Constant(None)) for part in (node.lower, node.upper, node.step)]
        return lambda scope, inner: slice(*[part(scope, inner) for part in parts])

    def visit_BoolOp(self, node: ast.BoolOp) -> Run:
        *leading, last = map(self.visit, node.values)
        decisive = isinstance(node.op, ast.Or)

        def run(scope: Scope, inner: Inner) -> Any:
            for operand in leading:
                value = operand(scope, inner)
                if access.truth(scope, value) is decisive:
                    return value
            return last(scope, inner)

        return run

    def visit_IfExp(self, node: ast.IfExp) -> Run:
        test, body, otherwise = map(self.visit, (node.test, node.body, node.orelse))
        return lambda scope, inner: (body if access.truth(scope, test(scope, inner)) else otherwise)(scope, inner)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Run:
        operand = self.visit(node.operand)
        if isinstance(node.op, ast.Not):
            return lambda scope, inner: not access.truth(scope, operand(scope, inner))
        name = operators.UNARY[type(node.op)]
        return lambda scope, inner: operators.unary(scope, name, operand(scope, inner))

    def visit_BinOp(self, node: ast.BinOp) -> Run:
        left, right = self.visit(node.left), self.visit(node.right)
        apply = operators.binary(operators.BINARY[type(node.op)])
        return lambda scope, inner: apply(scope, left(scope, inner), right(scope, inner))

    def visit_Compare(self, node: ast.Compare) -> Run:
        first = self.visit(node.left)
        links = [(operators.comparison(type(op)), self.visit(right)) for op, right in zip(node.ops, node.comparators)]
        *leading, (last_comparison, last) = links

        def run(scope: Scope, inner: Inner) -> Any:
            left = first(scope, inner)
            for compare, operand in leading:
                right = operand(scope, inner)
                result = compare(scope, left, right)
                if not access.truth(scope, result):
                    return result
                left = right
            return last_comparison(scope, left, last(scope, inner))

        return run

    def _elements(self, nodes: list[ast.expr]) -> Run:
        parts = [(self.visit(n.value), True) if isinstance(n, ast.Starred) else (self.visit(n), False) for n in nodes]

        def run(scope: Scope, inner: Inner) -> list[Any]:
            elements: list[Any] = []
            for part, starred in parts:
                value = part(scope, inner)
                elements += access.iterate(scope, value) if starred else (value,)
            if scope.level < EVAL:
                scope.spend(len(parts) // 4)
            return elements

        return run

    def visit_List(self, node: ast.List) -> Run:
        return self._elements(node.elts)

    def visit_Tuple(self, node: ast.Tuple) -> Run:
        elements = self._elements(node.elts)
        return lambda scope, inner: tuple(elements(scope, inner))

    def visit_Set(self, node: ast.Set) -> Run:
        elements = self._elements(node.elts)
        return lambda scope, inner: set(calls.hashable(scope, elements(scope, inner)))

    def visit_Dict(self, node: ast.Dict) -> Run:
        entries = [(self.visit(key) if key else None, self.visit(value)) for key, value in zip(node.keys, node.values)]

        def run(scope: Scope, inner: Inner) -> Any:
            made = {}
            for key, value in entries:
                if key is None:
                    made.update(calls.pairs_of(scope, value(scope, inner)))
                else:
                    made.update([(calls.hashable(scope, key(scope, inner)), value(scope, inner))])
            return made

        return run

    def visit_Call(self, node: ast.Call) -> Run:
        callee = self.visit(node.func)
        keywords = [(keyword.arg, self.visit(keyword.value)) for keyword in node.keywords]

        if len(node.args) == 1 and not keywords and not isinstance(node.args[0], ast.Starred):
            only = self.visit(node.args[0])
            return lambda scope, inner: calls.call(scope, callee(scope, inner), only(scope, inner))
        positional = self._elements(node.args)

        def run(scope: Scope, inner: Inner) -> Any:
            function, args = callee(scope, inner), positional(scope, inner)
            named: dict[str, Any] = {}
            for name, value in keywords:
                more = {name: value(scope, inner)} if name else calls.pairs_of(scope, value(scope, inner))
                named = dict(**named, **more)
            return calls.call(scope, function, *args, **named)

        return run

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Run:
        parts = [self.visit(part) for part in node.values]
        return lambda scope, inner: "".join([part(scope, inner) for part in parts])

    def visit_FormattedValue(self, node: ast.FormattedValue) -> Run:
        value, spec = self.visit(node.value), self.visit(node.format_spec or ast.Constant(""))
        convert = _CONVERSIONS.get(node.conversion)

        def run(scope: Scope, inner: Inner) -> str:
            found = value(scope, inner)
            converted = operators.shown(scope, convert, found) if convert else found
            return operators.shown(scope, format, converted, spec(scope, inner))

        return run

    def visit_Lambda(self, node: ast.Lambda) -> Run:
        given = node.args
        if given.vararg or given.kwarg or given.kwonlyargs or given.defaults or given.posonlyargs:
            raise Unsupported("a lambda with more than plain parameters")
        names, body = [parameter.arg for parameter in given.args], self.visit(node.body)

        def make(scope: Scope, inner: Inner) -> Any:
            def run(*args: Any) -> Any:
                if len(args) != len(names):
                    raise TypeError(f"the lambda takes {len(names)} arguments, and was given {len(args)}")
                scope.spend(1)
                return body(scope, {**inner, **dict(zip(names, args))})

            return calls.Lambda(run)

        return make

    def _loops(self, clauses: list[ast.comprehension], element: Run) -> Run:
        """Gives a generator. As in Python, its outermost source is evaluated at once."""
        if any(clause.is_async for clause in clauses):
            raise Unsupported("async for")
        loops = [(_binder(c.target), self.visit(c.iter), [self.visit(test) for test in c.ifs]) for c in clauses]

        def turns(scope: Scope, inner: Inner, level: int, source: Iterator[Any]) -> Iterator[Any]:
            bind, _, tests = loops[level]
            for value in source:
                bind(scope, inner, value)
                if not all(access.truth(scope, test(scope, inner)) for test in tests):
                    continue
                if level + 1 == len(loops):
                    yield element(scope, inner)
                else:
                    yield from turns(scope, inner, level + 1, access.iterate(scope, loops[level + 1][1](scope, inner)))

        return lambda scope, inner: turns(scope, dict(inner), 0, access.iterate(scope, loops[0][1](scope, inner)))

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> Run:
        loops = self._loops(node.generators, self.visit(node.elt))
        return lambda scope, inner: scope.own(loops(scope, inner))

    def visit_ListComp(self, node: ast.ListComp) -> Run:
        loops = self._loops(node.generators, self.visit(node.elt))
        return lambda scope, inner: list(loops(scope, inner))

    def visit_SetComp(self, node: ast.SetComp) -> Run:
        loops = self._loops(node.generators, self.visit(node.elt))
        return lambda scope, inner: {calls.hashable(scope, element) for element in loops(scope, inner)}

    def visit_DictComp(self, node: ast.DictComp) -> Run:
        loops = self._loops(node.generators, self._elements([node.key, node.value]))
        return lambda scope, inner: {calls.hashable(scope, key): value for key, value in loops(scope, inner)}


def _binder(target: ast.expr) -> Callable[[Scope, Inner, Any], None]:
    if isinstance(target, ast.Name):
        return lambda _, inner, value: inner.__setitem__(target.id, value)
    if not isinstance(target, (ast.Tuple, ast.List)):
        raise Unsupported("a loop variable that is not a name")
    parts = [_binder(part) for part in target.elts]

    def unpack(scope: Scope, inner: Inner, value: Any) -> None:
        values = list(islice(access.iterate(scope, value), len(parts) + 1))
        if len(values) != len(parts):
            raise ValueError(f"{'too many' if len(values) > len(parts) else 'not enough'} values to unpack")
        for bind, part in zip(parts, values):
            bind(scope, inner, part)

    return unpack
