// Each function is traced between its two markers.
const fs = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');

let calls = 0;
const value = 'outer';

function loops(items) {
  let total = 0; // loops
  for (let i = 0; i < 2; i++) total += items[i];
  const doubled = items.map((item) => item * 2);
  for (const value of doubled) {
    if (value > 2) return value + total;
  }
} // loops end

function factorial(n) {
  calls++; // factorial
  if (n < 2) return 1;
  return n * factorial(n - 1); // factorial end
}

function partly(n) {
  let sum = 0;
  while (n > 0) {
    n--; // partly
    if (n === 1) continue;
    sum += 10; // partly end
    sum++;
  }
  return sum;
}

class Till {
  count = 0;
  note = (text) => `<${text}>`;

  read(file, log) {
    try { // read
      JSON.parse('{');
    } catch {
      this.count++;
    }
    try {
      fs.readFileSync(file);
    } finally {
      log.push('closed');
    } // read end
  }
}

function deferred(text) {
  try { // deferred
    return parse(text);
  } finally {
    calls = 0;
  } // deferred end
}

function parse(text) {
  try {
    JSON.parse('');
  } catch {
    // Not an exception of the caller's.
  }
  if (!text) throw new RangeError('empty'); // parse
  return text; // parse end
}

function shadowed(n) {
  { // shadowed
    const value = n + 1;
    if (n) return String(value);
    const next = value + 1;
    return next;
  } // shadowed end
}

async function order(wait) {
  let state = 'new'; // order
  state = await wait();
  try {
    await refuse(state);
  } catch (error) {
    state += '!';
  }
  if (state === 'late!') await refuse('again');
  return state.toUpperCase(); // order end
}

async function refuse(why) {
  await sleep(1);
  throw new Error(why);
}

function* count(from) {
  let next = from; // count
  yield next++;
  yield next++;
  return String(next); // count end
}

function attempt(work) {
  try {
    return work();
  } catch (error) {
    return error.name;
  }
}

async function main() {
  const results = [loops([1, 2]), factorial(3), partly(3), attempt(() => new Till().read('no such file', []))];
  results.push(deferred('a'), attempt(() => deferred('')), shadowed(1), shadowed(0));
  const [a, b] = [count(1), count(5)];
  results.push(...[a, b, b, a, a, b].map((counter) => counter.next().value));
  // Both calls have the same variables while they wait, and the second goes on first.
  const gates = [];
  const wait = () => new Promise((resolve) => gates.push(resolve));
  const [late, early] = [order(wait), order(wait)];
  gates[1]('early');
  results.push(await early);
  gates[0]('late');
  results.push(await late.catch((error) => error.message));
  console.log(results.join());
}

main();
