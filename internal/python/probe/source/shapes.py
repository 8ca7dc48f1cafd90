"""The members of a value: its fields, and a collection's elements or entries. Reading them runs nothing."""

from __future__ import annotations

import gc
from array import array
from collections import OrderedDict, deque
from itertools import islice
from operator import itemgetter
from types import MappingProxyType
from typing import Any, Iterator

from .classes import MAX_CACHED, MISSING, Class, class_of, is_a, mro_of
from .leaves import find_reader, is_text
from .secrecy import is_secret_pair, names_secret

CONTENTS = "[contents]"
MAPS = (dict, OrderedDict)
VIEWS: tuple[Any, Any, Any] = type({}.keys()), type({}.values()), type({}.items())
KEYS, VALUES, ITEMS = VIEWS
_COLLECTIONS = {id(cls) for cls in (list, tuple, set, frozenset, deque, array, *VIEWS, *MAPS)}
_ATTEMPTS = 3
_NOT_THE_PROGRAMS = ("__orig_class__", "__pydevd_tag__")


class NotRun:
    """Stands for the value of a property."""


class Contents:
    """Stands for the elements of a collection that has fields too."""

    def __init__(self, collection: object) -> None:
        self.collection = collection


class Changing(Exception):
    """Another thread changed a collection at each attempt to read it."""


class Shape:
    """How the values of one class are read."""

    def __init__(self, known: Class) -> None:
        self.known, self.mro, self.name = known, known.mro, known.name
        self.leaf = find_reader(known.cls)
        self.base: Any = next((base for base in known.mro if id(base) in _COLLECTIONS), None)
        self.is_map = self.base in MAPS
        self.is_error = issubclass(known.cls, BaseException)
        self.slots = known.slots
        self.tuple_fields: tuple[str, ...] = ()
        names = known.lookup("_fields")
        if self.base is tuple and type(names) is tuple and all(type(name) is str for name in names):
            self.tuple_fields, self.base = names, None
        elif self.base is not None:
            self.slots = [slot for slot in known.slots if slot[0] != "default_factory"]
        self.is_bare = known.cls is self.base

    def fields(self, value: Any) -> list[tuple[str, Any]]:
        if self.is_bare:
            return []
        found: list[tuple[str, Any]] = []
        if self.tuple_fields:
            found += zip(self.tuple_fields, tuple.__iter__(value))
        elif self.is_error:
            found.append(("args", error_part(value, "args")))
        for name, slot in self.slots:
            try:
                member = slot.__get__(value)
            except (AttributeError, TypeError):  # it is not set, or was borrowed from another class
                continue
            if member is not None or not self.is_error:
                found.append((name, member))
        own = self.known.dict_of(value)
        found += [item for item in list(own.items()) if type(item[0]) is str and item[0] not in _NOT_THE_PROGRAMS]
        if self.is_error and error_part(value, "__cause__") is not None:
            found.append(("__cause__", error_part(value, "__cause__")))
        if self.known.properties and (found or self.base is None):
            found += [(name, NotRun) for name in self.known.properties if name not in own]
        return found

    def size(self, value: Any) -> int:
        return int(self.base.__len__(value))

    def part(self, value: Any, start: int, count: int) -> list[Any]:
        """Elements, or a map's pairs."""
        if self.base is list or self.base is tuple:
            return list(self.base.__getitem__(value, slice(start, start + count)))
        for _ in range(_ATTEMPTS):
            try:
                return list(islice(self._iterate(value), start, start + count))
            except RuntimeError:
                continue
        raise Changing("another thread changed it while it was read")

    def _iterate(self, value: Any) -> Iterator[Any]:
        if self.base in VIEWS:  # an OrderedDict's have an order of their own
            owner = viewed(value)
            pairs = shape_of(owner)._iterate(owner)
            return pairs if self.base is ITEMS else map(itemgetter(self.base is VALUES), pairs)
        if not self.is_map:
            return self.base.__iter__(value)  # type: ignore[no-any-return]
        return iter(OrderedDict.items(value) if self.keeps_own_order(value) else dict.items(value))

    def keeps_own_order(self, value: Any) -> bool:
        """An OrderedDict hashes each key as it goes, so its order is known only if that runs nothing."""
        return self.base is OrderedDict and _hash_alone(list(dict.keys(value)))


_SELF_HASHING = {id(cls) for cls in (str, bytes, int, float, bool, type(None))}


def _hash_alone(keys: Any) -> bool:
    return _SELF_HASHING.issuperset(map(id, map(type, keys))) or all(
        _hash_alone(key) if type(key) is tuple else id(type(key)) in _SELF_HASHING or _hashes_by_identity(key) for key in keys
    )


def _hashes_by_identity(key: object) -> bool:
    known = class_of(key)
    return known.lookup("__hash__") is object.__hash__ and known.lookup("__eq__") is object.__eq__


_shapes: dict[int, Shape] = {}


def shape_of(value: object) -> Shape:
    cls = type(value)
    shape = _shapes.get(id(cls))
    if shape is None or shape.mro is not mro_of(cls):
        if len(_shapes) >= MAX_CACHED:
            _shapes.clear()
        shape = _shapes[id(cls)] = Shape(class_of(value))
    return shape


def error_part(error: BaseException, name: str) -> Any:
    return vars(BaseException)[name].__get__(error)


def unwrapped(value: Any) -> Any:
    """The mapping behind a mappingproxy, whose own methods would call it."""
    return gc.get_referents(value)[0] if type(value) is MappingProxyType else value


def viewed(view: object) -> Any:
    """The dict behind its keys(), values() or items()."""
    return next((inner for inner in gc.get_referents(view) if is_a(inner, dict)), MISSING)


def secrets_in(value: object, nodes: int = 2000) -> list[Any]:
    """The texts that a value holds under a secret's name, searched breadth first."""
    found, seen = [], set()
    queue = deque([(value, False)])
    while queue and nodes > 0:
        value, secret = queue.popleft()
        value, nodes = viewed(value) if is_a(value, VIEWS) else unwrapped(value), nodes - 1
        shape = shape_of(value)
        if secret and is_text(value):
            found.append(value)
        if shape.leaf or (id(value), secret) in seen:
            continue
        seen.add((id(value), secret))
        named = shape.fields(value)
        if is_secret_pair(value):
            named = list(zip(value[:1], value[1:]))  # type: ignore[index]
        elif shape.is_map:
            named += shape.part(value, 0, nodes)
        elif shape.base is not None:
            queue.extend((element, secret) for element in shape.part(value, 0, nodes))
        queue.extend((member, secret or names_secret(name)) for name, member in named[:nodes])
    return found
