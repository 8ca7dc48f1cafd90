import asyncio
import contextlib
import os
import sys
import threading

total = 0


def quantity(row):
    global total
    count = 0  # quantity-from
    try:
        count = int(row)
    except ValueError:
        count = -1
    total += count  # quantity-to
    return count


def factorial(n):
    if n < 2:  # factorial-from
        return 1
    return n * factorial(n - 1)  # factorial-to


def failing(key):
    try:  # failing-from
        return {}[key]
    finally:
        key = None  # failing-to


def countdown(n):
    while n:  # countdown-from
        yield n
        n -= 1
    return "done"  # countdown-to


async def fetch(name):
    await asyncio.sleep(0)  # fetch-from
    return await asyncio.sleep(0, name)  # fetch-to


async def both():
    await asyncio.gather(fetch("a"), fetch("b"))


def work(worker):
    for i in range(100):
        square = i * i  # work
    return square


class Account:
    def __init__(self):
        self.__pin, self.rows, self.by_key = 4, list(range(30)), {"a": 1, (1, 2): 2, "token": "t"}

    @property
    def size(self):
        return len(self.rows)

    def pay(self, amount, password="p"):
        fee = 1  # pay-first
        later = amount + fee  # pay
        return later


class Declined(ValueError):
    pass


def decline():
    try:
        int("x")
    except ValueError as error:
        raise Declined("no funds") from error  # decline


def main():
    quantity("4"), quantity("x"), factorial(2), list(countdown(1))
    with contextlib.suppress(KeyError):
        failing("k")
    asyncio.run(both())
    workers = [threading.Thread(target=work, args=(n,)) for n in range(3)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    print("paid", Account().pay(10), flush=True)
    with contextlib.suppress(Declined):
        decline()
    last = sorted(name for name in sys.modules if "tandem" in name)
    os._exit(0)  # last


main()
