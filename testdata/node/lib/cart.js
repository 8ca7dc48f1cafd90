const opened = Date.now() > 0; // first

class Cart {
  constructor(owner) {
    this.owner = owner;
    this.prices = new Map();
  }

  add(name, price) {
    this.prices.set(name, price); // add
  }

  total() {
    let sum = 0; // total
    for (const price of this.prices.values()) sum += price;
    return { sum }; // sum
  }
}

module.exports = { Cart, opened };
