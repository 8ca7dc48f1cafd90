"""Values for the probe to read. Whatever code of theirs runs is noted in RAN."""

import abc
import array
import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import math
import pathlib
import threading
import types
import uuid
import weakref

RAN = []


def noting(name, result=None):
    def method(*_, **__):
        RAN.append(name)
        return result

    return method


SPECIALS = dict(
    repr="r", str="s", format="f", bytes=b"b", eq=True, ne=False, lt=True, le=True, gt=True, ge=True, hash=hash("tea"),
    bool=True, len=1, index=1, int=1, float=1.0, abs=1, neg=1, round=1, contains=True, getitem=1, missing=1, call=1,
    iter=iter(()), reversed=iter(()), add=1, radd=1, sub=1, rsub=1, mul=1, rmul=1, mod=1, rmod=1, dir=[], getattr=1,
    ror=1, rand=1, instancecheck=True, subclasscheck=True,
)  # fmt: skip


def hostile(name, base=object, meta=type):
    members = {f"__{special}__": noting(f"{name}.{special}", result) for special, result in SPECIALS.items()}
    members.update({method: noting(f"{name}.{method}", []) for method in ("keys", "items", "values", "get")})
    members["__getattribute__"] = noting(f"{name}.getattribute", 1)
    members["__class__"] = property(noting(f"{name}.class", int))
    if base is not type:
        members["__dict__"] = property(noting(f"{name}.dict", {}))
    return meta(name, (base,), members)


Meta = hostile("Meta", type)
Meta.__call__ = type.__call__
Sly = hostile("Sly", meta=Meta)


class Color(enum.Enum):
    RED = 1
    GREEN = "g"


class Level(enum.IntEnum):
    LOW = 1


@dataclasses.dataclass
class Item:
    sku: str
    qty: int


class Order:
    kind = "retail"

    def __init__(self):
        self.items, self.customer, self.__code = [Item("tea", 2), Item("jam", 5)], None, 7

    @property
    def total(self):
        RAN.append("total")
        return sum(item.qty for item in self.items)

    def cancel(self):
        RAN.append("cancel")
        return "cancelled"

    def __len__(self):
        RAN.append("len")
        return 2

    def __str__(self):
        RAN.append("str")
        return "an order"


class Slotted:
    __slots__ = ("a", "unset")

    def __init__(self):
        self.a = 1


class Tagged(list):
    pass


class Zone(datetime.tzinfo):
    utcoffset = noting("utcoffset", datetime.timedelta(0))


class Config:
    def __init__(self):
        self.host, self._password = "db", "hunter2"

    @property
    def url(self):
        return f"{self.host}:{self._password}"

    def __repr__(self):
        return f"Config({self._password})"


class Shelf(abc.ABC):
    @functools.cached_property
    def width(self):
        RAN.append("width")
        return 3


def count():
    RAN.append("generator")
    yield 1


def make():
    sly = Sly()
    object.__setattr__(sly, "x", 1)
    tagged, loop, ordered = Tagged([1]), [1], collections.OrderedDict(a=1, b=2)
    tagged.tag = "t"
    loop.append(loop)
    ordered.move_to_end("a")
    error = ValueError("bad", 2)
    error.__cause__ = KeyError("k")
    order = Order()
    return dict(
        n=7, zero=0, neg=-3, f=2.5, nan=math.nan, big=10**30, yes=True, none=None, s="Tea, jam", empty="", b=b"a\xff",
        xs=[3, 1, 2], floats=[0.1] * 10, t=(1, "a"), st={1, 2}, fs=frozenset({2}), d={"tea": 2, 1: None}, r=range(1, 9, 2),
        dq=collections.deque([1, 2]), dd=collections.defaultdict(list, a=[1]), counter=collections.Counter("aab"),
        ordered=ordered, view={"a": 1}.items(), proxy=types.MappingProxyType({"a": 1}), arr=array.array("i", [1, 2]),
        point=collections.namedtuple("Point", "x y")(1, 2), ns=types.SimpleNamespace(a=1), order=order, slotted=Slotted(),
        red=Color.RED, low=Level.LOW, Color=Color, Order=Order, price=decimal.Decimal("1.50"), half=fractions.Fraction(1, 2),
        day=datetime.date(2024, 2, 29), at=datetime.datetime(2024, 2, 29, 12, tzinfo=datetime.timezone.utc),
        zoned=datetime.datetime(2024, 1, 1, tzinfo=Zone()), span=datetime.timedelta(days=1), uid=uuid.UUID(int=1),
        path=pathlib.PurePosixPath("/a/b"), error=error, fn=count, gen=count(), it=iter([1, 2]), math=math, tagged=tagged,
        loop=loop, lock=threading.Lock(), shelf=Shelf(), weak=weakref.proxy(order), method=order.cancel,
        sly=sly, Sly=Sly, slies=[sly], by_sly={sly: 1}, ordered_sly=collections.OrderedDict({sly: 1}), sly_error=KeyError(sly),
        sly_list=hostile("SlyList", list)([1]), sly_dict=hostile("SlyDict", dict)(a=1), sly_str=hostile("SlyStr", str)("a"),
        sly_int=hostile("SlyInt", int)(4), sly_set=hostile("SlySet", set)([1]), sly_tuple=hostile("SlyTuple", tuple)([1]),
        sly_proxy=types.MappingProxyType(hostile("Behind", dict)(a=1)),
        config=Config(), headers={"Host": "h", "Authorization": "Bearer x"}, name="Authorization",
        decoded=[["Cookie", "c"]],
    )  # fmt: skip
