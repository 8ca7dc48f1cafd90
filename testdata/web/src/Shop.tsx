import { useState } from 'react';
import type { Coupon, Item } from './pricing';
import { dearest } from './pricing';

type Checkout = typeof import('./checkout');

const catalog: readonly Item[] = [
  { name: 'tea', cents: 1000 },
  { name: 'cup', cents: 500 },
];

const coupon: Coupon = { code: 'TEN', percent: 10 };

export function Shop() {
  const [items, setItems] = useState<readonly Item[]>([]);
  const [checkout, setCheckout] = useState<Checkout>();
  const [receipt, setReceipt] = useState('');

  function add(item: Item): void {
    const count = items.length + 1;
    setItems([...items, item]); // PUT
    document.title = `Tea shop (${count})`;
  }

  function finish({ pay }: Checkout): void {
    setReceipt(pay(items, coupon));
    setCheckout(undefined);
  }

  return (
    <main>
      <h1 id="heading">Tea shop</h1>
      {catalog.map((item) => (
        <button key={item.name} id={item.name} onClick={() => add(item)}>
          Add {item.name}
        </button>
      ))}
      <button id="dearest" onClick={() => setReceipt(dearest(items).name)}>
        Show the dearest
      </button>
      <button id="checkout" onClick={() => void import('./checkout').then(setCheckout)}>
        Check out
      </button>
      {checkout && (
        <button id="pay" onClick={() => finish(checkout)}>
          Pay
        </button>
      )}
      <p id="cart">{items.map((item) => item.name).join(', ')}</p>
      <p id="receipt">{receipt}</p>
    </main>
  );
}
