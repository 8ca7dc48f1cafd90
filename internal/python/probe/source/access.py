"""Attributes, indexes, truth and iteration below the level Eval: Python's own answer, or a refusal."""

from __future__ import annotations

from collections import OrderedDict, namedtuple
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, Callable, Iterator

from .classes import MISSING, class_of, described, is_a, module_of, namespace_of
from .inert import EQUATING, SCALARS, is_native, is_trusted, own_method, own_method_within, require_inert
from .leaves import is_enum
from .scope import EVAL, GETTERS, SAFE, Absent, Failure, Scope, nearest
from .secrecy import is_secret_pair, names_secret
from .shapes import VALUES, VIEWS, shape_of, unwrapped, viewed

_TUPLE_FIELD = type(vars(namedtuple("Pair", "first"))["first"])
_ORDINARY_LOOKUP = object.__getattribute__
_KEYS_CHECKED = 1000


def names_in(value: object) -> dict[Any, Any]:
    """What can follow a dot, as it is stored."""
    known = class_of(value)
    found: dict[Any, Any] = {}
    for namespace in reversed(described(value).namespaces if is_a(value, type) else known.namespaces):  # type: ignore[arg-type]
        found.update(namespace)
    found.update(item for item in list(known.dict_of(value).items()) if type(item[0]) is str)
    return found


def no_attribute(value: object, name: str) -> Absent:
    owner = f"the class {described(value).name}" if is_a(value, type) else class_of(value).name  # type: ignore[arg-type]
    if name == "message" and is_a(value, BaseException):
        return Absent(f"{owner} has no attribute message; what shows as that is args[0]")
    inner = unwrapped(value)
    if is_a(inner, dict) and any(type(key) is str and key == name for key, _ in shape_of(inner).part(inner, 0, _KEYS_CHECKED)):
        return Absent(f"{owner} has no attribute {name}; its entry is [{name!r}]")
    return Absent(f"{owner} has no attribute {name}{nearest(name, names_in(value))}")


def _uncached(value: object, name: str) -> Any:
    """The function of a cached_property that has no value yet. The program would keep one that was computed too early."""
    known = class_of(value)
    stored = known.lookup(name)
    if class_of(stored).name.endswith("cached_property") and name not in known.dict_of(value):
        return class_of(stored).dict_of(stored).get("func")
    return None


def run_getattr(scope: Scope, value: object, name: str, may_cache: bool = False) -> Any:
    compute = None if may_cache else _uncached(value, name)
    try:
        found = getattr(value, name) if compute is None else compute(value)
    except AttributeError:
        stored = class_of(value).lookup(name)
        if stored is not MISSING and type(stored) is not MemberDescriptorType:
            raise  # from inside a property, where it is a fault of the program
        raise no_attribute(value, name) from None
    if is_a(found, (str, bytes)) and not scope.secret and not is_a(value, ModuleType):
        scope.secret = _quotes_field(value, name, found)
    return found


def _quotes_field(owner: object, name: str, text: Any) -> bool:
    """Whether the text that a property gave holds one of its object's secrets."""
    known = class_of(owner)
    own = known.dict_of(owner)
    if own.get(name) is text or not (known.slots or any(map(names_secret, list(own)))):
        return False
    secrets = [held for field, held in shape_of(owner).fields(owner) if names_secret(field) and field != name]
    return any(type(held) is type(text) and id(type(held)) in SCALARS and held and held in text for held in secrets)


def attribute(scope: Scope, value: Any, name: str) -> Any:
    if name in ("get", "keys", "values", "items") and is_a(unwrapped(value), dict):
        value = unwrapped(value)  # a mappingproxy passes these on
    known = class_of(value)
    hook = known.lookup("__getattribute__")
    if hook is not _ORDINARY_LOOKUP and not is_native(hook):
        if type(value) is MethodType and name in ("__self__", "__func__"):
            return getattr(value, name)
        if unwrapped(value) is value:
            return _ask(
                scope, value, name, f"{known.name}.__getattribute__", lambda: "read the whole object, which shows its fields"
            )
    stored = known.lookup(name)
    if type(stored) is property and scope.level > SAFE:
        return _ask(scope, value, name, "")
    if stored is MISSING or not _overrides_instance(stored):
        if is_a(value, type):
            inherited = _class_member(value, name)
            if inherited is not MISSING:
                return _bind(scope, inherited, None, value, name)
        else:
            own = known.dict_of(value).get(name, MISSING)
            if own is not MISSING:
                return own
    if stored is not MISSING:
        try:
            return _bind(scope, stored, value, known.cls, name)
        except _Unset:
            pass
    if known.lookup("__getattr__") is not MISSING and not is_enum_class(value):
        return _ask(scope, value, name, f"{known.name}.__getattr__", lambda: no_attribute(value, name).message)
    if is_a(value, ModuleType) and "__getattr__" in known.dict_of(value):
        return _ask(scope, value, name, "the module's __getattr__", lambda: no_attribute(value, name).message)
    raise no_attribute(value, name)


def is_enum_class(value: object) -> bool:
    return is_a(value, type) and module_of(type(value)) == "enum"


def _class_member(cls: Any, name: str) -> Any:
    members = namespace_of(cls).get("_member_map_") if is_enum_class(cls) else None
    return members[name] if type(members) is dict and name in members else described(cls).lookup(name)


def _overrides_instance(stored: object) -> bool:
    known = class_of(stored)
    sets = known.lookup("__set__") is not MISSING or known.lookup("__delete__") is not MISSING
    return sets and known.lookup("__get__") is not MISSING


class _Unset(Exception):
    """A slot has no value."""


def _ask(scope: Scope, value: object, name: str, what: str, instead: Callable[[], str] = str) -> Any:
    scope.require(GETTERS, f"reading {name} would run {what}", instead() if scope.level == SAFE else "")
    return run_getattr(scope, value, name, may_cache=scope.level == EVAL)


def _bind(scope: Scope, stored: Any, instance: Any, owner: type, name: str) -> Any:
    kind = type(stored)
    if class_of(stored).lookup("__get__") is MISSING:
        return stored
    if instance is None and owner is type(None):
        return getattr(None, name)
    if _binds_alone(stored, name) or (kind is property and instance is None):
        try:
            return kind.__get__(stored, instance, owner)
        except AttributeError:
            raise _Unset from None
    if name in ("name", "value") and is_enum(instance) and module_of(kind) in ("enum", "types"):
        getter = class_of(stored).dict_of(stored).get("fget")
        if type(getter) is FunctionType and getter.__globals__.get("__name__") == "enum":
            return class_of(instance).dict_of(instance)[f"_{name}_"]
    subject = owner if instance is None else instance

    def behind() -> str:
        return f"read _{name} instead" if f"_{name}" in names_in(subject) else "read the fields behind it"

    return _ask(scope, subject, name, f"a {class_of(stored).name.rpartition('.')[2]} of {described(owner).name}", behind)


def _binds_alone(stored: Any, name: str) -> bool:
    kind = type(stored)
    if kind is GetSetDescriptorType:
        ordinary_dict = name == "__dict__" and (stored.__doc__ or "").startswith("dictionary for inst")
        lazy = name in ("__doc__", "__annotations__") and stored.__objclass__ is not FunctionType
        return ordinary_dict or (is_trusted(stored.__objclass__) and not lazy)
    if kind is classmethod:  # before Python 3.13 it can wrap a property
        return type(stored.__func__) is FunctionType
    return (
        kind is FunctionType or kind is MemberDescriptorType or kind is staticmethod or kind is _TUPLE_FIELD or is_native(stored)
    )


def stored_keys(scope: Scope, table: Any, key: Any) -> Any:
    """Vets a lookup in a dict or set. It gives the table, or a copy with only the keys that compare by themselves.

    A stored key with the same hash is asked whether it is equal. Where getters may run, a large table is not searched for one.
    """
    require_inert(scope, EVAL, key, EQUATING)
    base = dict if is_a(table, dict) else shape_of(table).base
    if scope.level > SAFE and base.__len__(table) > _KEYS_CHECKED:
        scope.require(GETTERS, "")
        return table
    keys = list(base.__iter__(table))
    if SCALARS.issuperset(map(id, map(type, keys))):
        return table
    culprits = [own_method_within(scope, stored, EQUATING) for stored in keys]
    if not any(culprits):
        return table
    pairs = dict.items(table) if base is dict else zip(keys, keys)
    rest = {stored: held for (stored, held), culprit in zip(list(pairs), culprits) if not culprit}
    if key not in rest:
        scope.require(GETTERS, f"the lookup could run {max(culprits)}", "read the whole collection")
        return table
    return rest


def no_key(scope: Scope, value: Any, key: Any) -> Absent:
    if scope.secret or scope.names_secret:
        return Absent("there is no such key or index")
    inner = unwrapped(value)
    shown = repr(key)[:80] if id(type(key)) in SCALARS else "of that value"
    if type(key) is str and is_a(inner, dict):
        return Absent(f"there is no key {shown}{nearest(key, dict.keys(inner))}")
    base = str if is_a(inner, str) else tuple if is_a(inner, tuple) else shape_of(inner).base
    if base is None or is_a(inner, dict):
        return Absent(f"there is no key or index {shown}")
    return Absent(f"the index {shown} is out of range; the length is {base.__len__(inner)}")


def item(scope: Scope, value: Any, key: Any) -> Any:
    value = namespace_of(value).get("_member_map_", value) if is_enum_class(value) else unwrapped(value)
    found = own_method(value, ("__getitem__",)) or ("__class_getitem__" if is_a(value, type) else "")
    if found:
        scope.require(GETTERS, f"indexing would run {found}", "read its fields")
        if is_a(value, dict) and class_of(value).lookup("__missing__") is not MISSING:
            scope.require(EVAL, f"indexing could add an entry through {found}", "use dict.get(…)")
        return value[key]
    if not is_a(value, dict):
        require_inert(scope, EVAL, key, ("__index__",), deep=type(key) is slice)
        return value[key]
    found_value = dict.get(stored_keys(scope, value, key), key, MISSING)
    if found_value is not MISSING:
        return found_value
    known = class_of(value)
    if known.standard_names[0] == "collections.Counter":
        return 0
    if known.lookup("__missing__") is not MISSING:
        scope.require(
            EVAL, f"{no_key(scope, value, key).message.partition(';')[0]}, so {known.name}.__missing__ would run", "use .get(…)"
        )
    raise KeyError(key)


def truth(scope: Scope, value: Any) -> bool:
    if value is not True and value is not False and scope.level < EVAL:
        inner = unwrapped(value)
        found = own_method(inner, ("__bool__",) if class_of(inner).lookup("__bool__") is not MISSING else ("__len__",))
        if found:
            scope.require(GETTERS, f"its truth would be decided by {found}", 'test "is not None", or a field')
    return bool(value)


def iterate(scope: Scope, value: Any) -> Iterator[Any]:
    """Goes through a collection, and never through an iterator of the program's, which that would use up."""
    if id(value) in scope.iterators:
        return value  # type: ignore[no-any-return]
    if is_a(value, VALUES) and any(map(names_secret, list(dict.keys(viewed(value))))):
        scope.secret = True
    scope.secret = scope.secret or is_secret_pair(value)
    if scope.level == EVAL:
        return iter(value)  # type: ignore[no-any-return]
    value = unwrapped(value)
    known = class_of(value)
    if known.lookup("__next__") is not MISSING:
        scope.require(EVAL, f"going through the {known.name} would use it up")
    found = own_method(value, ("__iter__",) if known.lookup("__iter__") is not MISSING else ("__getitem__",))
    table = viewed(value) if is_a(value, VIEWS) else value
    if is_a(table, OrderedDict) and not shape_of(table).keeps_own_order(table):
        found = "the __hash__ of its keys"
    if found:
        scope.require(EVAL, f"going through it would run {found}", "go through a collection among its fields")
    return scope.own(_counted(scope, iter(value)))  # type: ignore[no-any-return]


def _counted(scope: Scope, iterator: Iterator[Any]) -> Iterator[Any]:
    while True:
        try:
            element = next(iterator)
        except StopIteration:
            return
        except RuntimeError:
            raise Failure("error", "another thread changed the collection while it was read") from None
        scope.spend(1)
        yield element
