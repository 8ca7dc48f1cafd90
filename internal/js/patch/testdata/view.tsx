import { raise, rate } from './rates';

const h = (...parts: unknown[]) => parts;

function View(items: number[]) {
  raise();
  return (
    <ul>
      {items.map((price) => (
        <li>{price * rate}</li> // jsx
      ))}
    </ul>
  );
}

Object.assign(globalThis, { result: View([5]) }); // caller
