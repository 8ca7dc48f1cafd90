export let limit = 10;
export const tax = (amount: number) => amount / 5 + limit;
export let total = 1;
export let hidden = 2;
export function raise() { limit += total++ + hidden++; }
export default { currency: 'EUR' };
