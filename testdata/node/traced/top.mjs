// A module's own lines, and the ways in which an exception ends a call unseen.
import { setTimeout as sleep } from 'node:timers/promises';

async function* ticks(count) {
  for (let tick = 0; tick < count; tick++) { // ticks
    await sleep(1);
    yield tick;
  }
  return String(count);
} // ticks end

const missing = (box) => // missing
  box.nothing.here; // missing end

async function fetchAll(ids) {
  const rows = await Promise.all(ids.map(async (id) => { // fetch
    await (id === 1 ? sleep(1) : null);
    return id * 10;
  }));
  await new Promise((_, reject) => reject(new Error('ignored'))).catch(() => {});
  missing(rows); // fetch end
}

let sum = 0; // top
for await (const tick of ticks(2)) sum += tick;
const failure = await fetchAll([1, 2]).catch((error) => error.name);
console.log(sum, failure); // top end
