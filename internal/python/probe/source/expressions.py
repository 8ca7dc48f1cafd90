"""An expression from its text to its record.Result."""

from __future__ import annotations

import ast
import copy
import ctypes
import re
import sys
from inspect import CO_OPTIMIZED
from types import CodeType, FrameType
from typing import Any, Callable, Dict

from .access import truth
from .classes import MISSING, class_of, is_a
from .compiler import STAND_INS, Compiler, Run, Unsupported, attribute_name, is_private, stand_in
from .inert import SHOWING, own_method_within
from .operators import trace_secrets
from .places import class_of_code, mangled
from .quiet import quietly
from .scope import EVAL, MAX_STEPS, Failure, Scope
from .secrecy import names_secret
from .shapes import error_part
from .trees import tree
from .watchdog import Overdue, is_from_signal

Result = Dict[str, Any]  # a record.Result

_FILE = "<builtin tandem.expression>"
_MAX_TEXT = 16 << 10
_MAX_MESSAGE = 500
_STRING_OR_SPECIAL = re.compile(r"""(?s)([fF][rR]?)?('''|\"\"\"|'|")(?:\\.|.)*?\2|\$(?:return|exception)\b""")
_SPECIAL_FIELD = re.compile(r"(?<=\{)\$(?:return|exception)\b")
# These look at the frame that calls them, which must then be like the program's.
_FRAME_READERS = {"locals", "globals", "vars", "dir", "eval", "exec", "super"}


def _replace_specials(match: re.Match[str]) -> str:
    if match[1]:
        return _SPECIAL_FIELD.sub(lambda field: STAND_INS[field[0]], match[0])
    return STAND_INS.get(match[0], match[0])


def _parse(text: str, mode: str) -> tuple[str, Any]:
    if len(text) > _MAX_TEXT:
        raise Failure("error", f"the expression has {len(text)} characters; the limit is {_MAX_TEXT}")
    source = _STRING_OR_SPECIAL.sub(_replace_specials, text.strip())
    try:
        with quietly():
            parsed = ast.parse(source, _FILE, mode)
            compile(parsed, _FILE, mode, dont_inherit=True)  # type: ignore[call-overload]
            return source, parsed
    except SyntaxError as error:
        raise Failure("error", f"syntax error at column {error.offset or 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise Failure("error", "syntax error: it is not text, or is nested too deep") from None


def store_local(frame: FrameType, name: str, value: Any) -> None:
    """Assigns as a statement in the frame would: to its variable, or else to an existing global."""
    code = frame.f_code
    is_own = name in code.co_varnames + code.co_cellvars + code.co_freevars
    if code.co_flags & CO_OPTIMIZED and not is_own and name in frame.f_globals:
        frame.f_globals[name] = value
        return
    frame.f_locals[name] = value
    if sys.version_info < (3, 13):  # f_locals is a copy
        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))


class Expression:
    """Raises Failure for a syntax error."""

    def __init__(self, text: str, statements: bool = False) -> None:
        self.text, self._names_secret = text, any(map(names_secret, re.findall(r"[\w.$-]+", text)))
        try:
            source, parsed = _parse(text, "eval")
        except Failure:
            if not statements:
                raise
            source, parsed = _parse(text, "exec")
        self._source, self._parsed = source, parsed
        self._codes: dict[str, CodeType] = {}
        self._run: Run | None = None
        self._unsupported = "a statement"
        self.segments, self.is_name = 0, False
        if isinstance(parsed, ast.Expression):
            self.segments, self.is_name = _segments(parsed.body), isinstance(parsed.body, ast.Name)
            try:
                self._run = Compiler(source).visit(parsed.body)
            except Unsupported as what:
                self._unsupported = str(what)
            except RecursionError:
                raise Failure("error", "the expression is nested too deep") from None
        self._needs_python = self._run is None or any(
            isinstance(node, ast.Lambda) or (isinstance(node, ast.Name) and node.id in _FRAME_READERS)
            for node in ast.walk(parsed)
        )

    def value(self, scope: Scope) -> Any:
        """Call it through attempt."""
        reading, scope.names_secret = scope.reading, self._names_secret
        if reading.agent_paths and self.segments > reading.limits.depth:
            message = f"the path has {self.segments} segments and maxDepth is {reading.limits.depth}"
            raise Failure("depth_limit", f"{message}; shorten it or raise maxDepth")
        if self._run is None or (scope.level == EVAL and not self.is_name):
            scope.require(EVAL, f"{self._unsupported} is evaluated by Python itself")
            if self._needs_python:
                return self._by_python(scope)
        assert self._run
        return self._run(scope, {})

    def _by_python(self, scope: Scope) -> Any:
        frame = scope.frame
        own = scope.variables()
        # One namespace, since a lambda or a comprehension would not see separate locals.
        names = {**frame.f_globals, **own, **{stand_in(name): value for name, value in scope.bound.items()}}
        names.update(globals=lambda: frame.f_globals, locals=lambda: own)
        if "__class__" in own and frame.f_code.co_argcount:
            names["super"] = lambda *args: super(*(args or (own["__class__"], own[frame.f_code.co_varnames[0]])))
        names.update(own)
        before = dict(names)
        try:
            return trace_secrets(scope, own, eval(self._code_in(frame), names))
        finally:
            for name, value in list(names.items()):
                if before.get(name, MISSING) is not value and name != "__builtins__":
                    store_local(frame, name, value)

    def _code_in(self, frame: FrameType) -> CodeType:
        """Private names are spelt as Python would in the frame's class."""
        cls = class_of_code(frame)
        if cls not in self._codes:
            parsed = copy.deepcopy(self._parsed)
            for node in ast.walk(parsed):
                if isinstance(node, ast.Attribute) and is_private(node.attr):
                    node.attr = mangled(cls, node.attr)
                elif isinstance(node, ast.Name) and is_private(node.id):
                    node.id = mangled(cls, node.id)
            with quietly():
                mode = "eval" if isinstance(parsed, ast.Expression) else "exec"
                self._codes[cls] = compile(parsed, _FILE, mode, dont_inherit=True)
        return self._codes[cls]

    def store(self, scope: Scope, value: Any) -> None:
        """Assigns to the variable, attribute or element that the expression names."""
        node, compiler = self._parsed.body, Compiler(self._source)
        if isinstance(node, ast.Name) and node.id not in STAND_INS.values():
            code = scope.frame.f_code
            if node.id not in code.co_varnames + code.co_cellvars:
                self.value(scope)  # a misspelt name must not become a new variable
            store_local(scope.frame, node.id, value)
        elif isinstance(node, ast.Attribute) and self._run:
            owner = compiler.visit(node.value)(scope, {})
            setattr(owner, attribute_name(scope, owner, node.attr), value)
        elif isinstance(node, ast.Subscript) and self._run:
            compiler.visit(node.value)(scope, {})[compiler.visit(node.slice)(scope, {})] = value
        else:
            raise Failure("error", f"{self.text[:80]} cannot be assigned to; give a variable, an attribute or an element")

    def holds(self, scope: Scope) -> bool:
        return bool(attempt(scope, lambda _: truth(scope, self.value(scope))))

    def result(self, scope: Scope) -> Result:
        try:
            value = attempt(scope, self.value)
        except Failure as failure:
            return failed(scope, failure)
        return self.shown(scope, value)

    def shown(self, scope: Scope, value: Any) -> Result:
        node = tree(value, scope.reading.limits, self.is_name and scope.reading.shallow_roots and self.text[0] != "$")
        if scope.secret:
            node["c"] = True
        return {"v": node}


def _segments(node: ast.AST) -> int:
    """The length of a plain path from a variable, or zero."""
    count = 0
    while not isinstance(node, ast.Name):
        if isinstance(node, ast.Call) and not node.args and not node.keywords:
            node = node.func
        elif isinstance(node, (ast.Attribute, ast.Subscript)):
            node, count = node.value, count + 1
        else:
            return 0
    return count


def attempt(scope: Scope, evaluate: Callable[[Scope], Any]) -> Any:
    """Runs one evaluation within its time. Whatever goes wrong comes out as a Failure."""
    scope.begin()
    try:
        try:
            return evaluate(scope)
        finally:
            if scope.alarm:
                scope.alarm.cancel()
    except Overdue:
        if scope.alarm:
            scope.alarm.cancel()
        raise Failure("error", f"it ran for more than {scope.reading.timeout:g} s, and was interrupted") from None
    except Failure:
        raise
    except BaseException as error:
        if is_from_signal(error):
            raise
        message = message_of(scope, error)
        raise Failure("error", class_of(error).name + (f": {message[:_MAX_MESSAGE]}" if message else "")) from None
    finally:
        scope.alarm = None


def message_of(scope: Scope, error: BaseException) -> str:
    """str(error) if that runs nothing, and else the text among its arguments."""
    scope.steps_left = MAX_STEPS
    try:
        if not own_method_within(scope, error, SHOWING):
            return str(error)
    except (Failure, ValueError, AttributeError):
        pass
    return ", ".join(str.__str__(arg) for arg in error_part(error, "args") if is_a(arg, str))


def failed(scope: Scope, failure: Failure) -> Result:
    if failure.status == "null_break":
        return {"s": failure.status, "b": failure.message}
    return {"s": failure.status, "e": failure.message, "c": scope.secret}


def describe(scope: Scope, failure: Failure) -> str:
    """Why a condition has no value. Everyone reads this, so it quotes no secret."""
    if failure.status == "null_break":
        return f"{failure.message} is None"
    cause, quotes, _ = failure.message.partition(": ")
    return f"{cause}: <redacted>" if quotes and (scope.secret or scope.names_secret) else failure.message
