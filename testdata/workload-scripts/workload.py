"""The benchmark's workload in Python. It connects to the port in its argument, and times each `run COUNT` itself."""

import socket
import sys
import time

POOL_SIZE = 1024


class Customer:
    def __init__(self, number: int) -> None:
        self.name = f"Customer {number}"
        self._email = f"c{number}@example.com"

    @property
    def email(self) -> str:
        return self._email


class Order:
    def __init__(self, number: int) -> None:
        self.id = number
        self.customer = Customer(number)
        self.items = list(range(3 + number % 3))


def handle(order: Order, call: int) -> int:
    total = order.id + call  # CAPTURE
    return total


def main() -> None:
    pool = [Order(number) for number in range(POOL_SIZE)]
    calls = 0
    with socket.create_connection(("127.0.0.1", int(sys.argv[1]))) as control:
        control.sendall(b"ready\n")
        for line in control.makefile():
            first, calls = calls, calls + int(line.split()[1])
            began = time.perf_counter_ns()
            for call in range(first, calls):
                handle(pool[call % POOL_SIZE], call)
            control.sendall(b"ok %d\n" % (time.perf_counter_ns() - began))


main()
