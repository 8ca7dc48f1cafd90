// Loaded only when the customer opens the checkout.

import { type Coupon, type Item, total } from './pricing';

class Customer {
  readonly name = 'guest';
  readonly password = 'correct-horse';
  reads = 0;

  // The receipt shows how often this ran, which is never unless a probe runs it.
  get points(): number {
    return ++this.reads;
  }
}

const customer = new Customer();

export function pay(items: readonly Item[], coupon: Coupon): string {
  const apiToken = 'tok-4711'; // PAY_START
  const due = total(items, coupon); // DUE
  return `paid ${due} with ${apiToken.length} characters and ${customer.reads} reads`; // PAY_END
}
