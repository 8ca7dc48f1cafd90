class Basket {
  constructor(owner) {
    this.owner = owner;
  }

  price(net) {
    const values = [this.coupon, null, this.owner, net * 1.25, 10n ** 30n];
    return values; // capture
  }
}

const basket = new Basket('Ada');
for (const net of [1, 2]) {
  basket.price(net);
}
throw new RangeError('sold out');
