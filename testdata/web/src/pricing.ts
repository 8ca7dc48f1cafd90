// The types take up lines that the served code does not have, so a wrong use of the source map shows.

export interface Item {
  name: string;
  cents: number;
}

export interface Coupon {
  code: string;
  percent: number;
}

// The planted bug: the discount belongs after the loop. In it, earlier items are discounted again and again.
export function total(items: readonly Item[], coupon: Coupon): number {
  let sum = 0; // TOTAL_START
  for (const item of items) {
    sum += item.cents; // ADD
    const discount: number = (sum * coupon.percent) / 100; // DISCOUNT
    sum -= discount; // SUBTRACT
  }
  return sum; // TOTAL_END
}

export function dearest(items: readonly Item[]): Item {
  if (items.length === 0) {
    throw new RangeError('the cart is empty'); // THROW
  }
  return items.reduce((best, item) => (item.cents > best.cents ? item : best));
}
