import settings, { limit, tax as vat, raise } from './prices';
import * as prices from './prices';
import { join } from 'node:path';

export let rate = 2;
let total = 100;

export function sum(items: number[]): string {
  const count = items.length; // sum
  for (const item of items) {
    const count = item * rate++;
    total += count + vat(item) + limit + prices.total;
    console.log('HERE', count);
  }
  raise();
  return join(settings.currency, `${count}`); // sum end
}
sum([3]);
