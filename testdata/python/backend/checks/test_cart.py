from shop.cart import Cart


def test_total() -> None:
    cart = Cart("bob")
    assert cart.add(2) == 3  # assertion
