// Stands in for a page: runs the scripts that are named, prints what they leave in globalThis.result, and ends once
// the collector has all that they recorded.
const { readFileSync } = require('node:fs');
const { runInThisContext } = require('node:vm');
const [origin, ...files] = process.argv.slice(2);

const events = new EventTarget();
const nativeFetch = fetch;
let reports = 0;
let whenIdle = null;
let losses = 0;
Object.assign(globalThis, {
  require,
  location: { origin, pathname: '/shop' },
  addEventListener: events.addEventListener.bind(events),
  fire: (type, members) => events.dispatchEvent(Object.assign(new Event(type), members)),
  loseAnswers: (count) => (losses = count),
  idle: () => new Promise((resolve) => {
    whenIdle = resolve;
    globalThis.fire('visibilitychange');
  }),
  async fetch(url, options) {
    reports++;
    const waiting = whenIdle;
    const response = await nativeFetch(url, options);
    if (losses-- > 0) throw new TypeError('the answer was lost');
    const text = await response.text();
    setImmediate(() => {
      if (waiting && options.body.endsWith('"batches":[]}')) {
        whenIdle = null;
        waiting();
      } else if (whenIdle) globalThis.fire('visibilitychange');
    });
    return new Response(text, response);
  },
});
const sendBeacon = (url, body) => (globalThis.beaconTaken = nativeFetch(url, { method: 'POST', body }));
Object.defineProperty(globalThis, 'navigator', { value: { sendBeacon } });

(async () => {
  let completion;
  for (const file of files) {
    if (file.endsWith('.mjs')) await import(file);
    else completion = runInThisContext(readFileSync(file, 'utf8'), origin + '/' + file.split('/').pop());
  }
  const result = JSON.stringify([await globalThis.result, typeof completion === 'object' || completion], null, 1);
  await new Promise((resolve) => setTimeout(resolve, 1));
  if (reports) await globalThis.idle();
  process.stdout.write(result, () => process.exit());
})();
