"""The same program as Shop.java and shop.ts. It takes commands over a connection to the test: CONTROL_PORT OWN_PORT."""

import os
import socket
import sys

# Counts the calls that showing a value must not make.
ran = 0


class SoldOut(RuntimeError):
    pass


class Customer:
    def __init__(self, name: str) -> None:
        self.name = name
        self.password = "hunter2"


class Order:
    def __init__(self, number: int) -> None:
        self.id = number
        self.customer = None if number == 3 else Customer(f"Customer {number}")
        self.items = ["tea", "jam", "crème 🍰"]
        self.stock = {"tea": number * 2}
        self.rate = 0.25
        self.even = number % 2 == 0
        self.serial = 9007199254740993

    @property
    def weight(self) -> int:
        global ran
        ran += 1  # weighed
        return self.id * 3

    def __repr__(self) -> str:
        global ran
        ran += 1
        return "an order"


def tax(amount: int) -> int:
    fee = 5  # fee
    return amount + fee  # taxed


def price(order: Order, quantity: int) -> int:
    net = quantity * 10  # net
    gross = tax(net)  # gross
    order.rate = 0.5  # rate
    # codeless
    total = gross - 1  # total
    return total  # priced


def reserve(quantity: int) -> int:
    left = 4 - quantity  # left
    if left < 0:  # lacking
        raise SoldOut(f"short by {-left}")  # short
    return left  # reserved


def answer(command: str, number: int) -> int:
    if command == "sell":
        order = Order(number)
        return price(order, number)  # sell
    if command == "reserve":
        try:
            return reserve(number)  # reserve
        except SoldOut:
            return -1
    if command == "crash":
        return reserve(number)  # crash
    if command == "quit":
        print("closing")
        print("till is open", file=sys.stderr)
        sys.exit(number)
    return ran


def main() -> None:
    own = socket.create_server(("127.0.0.1", int(sys.argv[2])))
    control = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
    control.sendall(b"%d\n" % os.getpid())
    for line in control.makefile():
        command, number = line.split()
        control.sendall(b"%d\n" % answer(command, int(number)))
    own.close()


main()
