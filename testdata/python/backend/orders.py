import json  # entry
import sys

from shop.cart import Cart, half, largest, parse, receipt, squares


def main() -> int:
    cart = Cart("ann")
    for price in (3, 4, 5):
        total = cart.add(price)  # call-add
        print("total", total)  # print-total
    json.dumps([total], indent=1)  # library
    receipt(cart)  # call-receipt
    try:  # after-receipt
        parse("x")
    except ValueError:  # handler
        print("argv", sys.argv[1:], __name__, file=sys.stderr)
    if "crash" in sys.argv:
        squares(2), squares(3), half(4), half(6), largest([7, 8])
        parse("boom")
    return 3


sys.exit(main())
