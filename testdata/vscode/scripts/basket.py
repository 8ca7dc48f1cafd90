class Basket:
    def __init__(self, owner):
        self.owner = owner
        self.coupon = None

    def price(self, net):
        values = [self.coupon, net > 1, self.owner, net * 1.25, 10**30 + net]
        return values  # capture


basket = Basket("Ada")
for net in (1, 2):
    basket.price(net)
raise ValueError("sold out")
