interface Order {
  count: number;
  each: number;
}

enum Size {
  Small,
  Large,
}

const order: Order = { count: 3, each: 7 }; // first

function price(of: Order): number {
  const size: Size = of.count > 2 ? Size.Large : Size.Small;
  const total: number = of.count * of.each - size; // total
  return total; // return
}

console.log(price(order)); // call
