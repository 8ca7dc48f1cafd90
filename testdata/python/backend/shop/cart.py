from __future__ import annotations

import contextlib
import json


class Cart:
    def __init__(self, owner: str) -> None:
        self.owner = owner
        self.prices: list[int] = []

    def add(self, price: int) -> int:  # add-def
        """Returns the new total."""
        self.prices.append(price)  # add-first
        return sum(self.prices)  # add-return


def receipt(cart: Cart) -> str:
    # blank
    text = json.dumps(  # spread
        cart.prices,
        indent=1,
    )
    doubled = [2 * price for price in cart.prices]  # comprehension
    with contextlib.nullcontext():  # with
        text += str(doubled)
    return text


def squares(count: int) -> list[int]:
    return [n * n for n in range(count)]  # last-comprehension


def half(count: int) -> int: return count // 2  # one-line


def largest(counts: list[int]) -> int:
    return max(counts, key=lambda count: count)  # lambda


def parse(text: str) -> int:
    return int(text)  # parse
