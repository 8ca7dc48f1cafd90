// Uncaught errors and unhandled rejections, as the browser's events tell them. Their frames are gone by then.

/** @type {(line: string) => string} Rewrites V8's "at name (url:1:2)" as the other engines have it, or gives "". */
function plainFrame(line) {
  const at = indexOf(line, '    at ');
  if (at !== 0) return contains(line, '@') && contains(line, '://') ? line : '';
  const frame = slice(line, startsWith(line, '    at async ') ? 13 : 7);
  const open = indexOf(frame, ' (');
  if (!contains(frame, '://')) return '';
  return open < 0 ? '@' + frame : slice(frame, 0, open) + '@' + slice(frame, open + 2, -1);
}

/** @type {(thrown: any) => string[]} Where an error was made. The browser reads its stack too, for the console. */
function framesOfError(thrown) {
  const stack = isLazyStack(thrown, 'stack') ? thrown.stack : '';
  /** @type {string[]} */
  const frames = [];
  if (typeof stack !== 'string') return frames;
  const text = cut(stack, 1 << 16) + '\n';
  const inV8 = contains(text, '\n    at ');
  for (let start = 0, end; start < text.length; start = end + 1) {
    end = indexOf(text, '\n', start);
    const line = slice(text, start, end);
    if ((!inV8 || startsWith(line, '    at ')) && plainFrame(line)) push(frames, plainFrame(line));
  }
  return frames;
}

/** @type {(thrown: unknown, place: string) => void} place is the event's own, for what has no stack. */
function passUncaught(thrown, place) {
  const classes = isObject(thrown) ? lineageOf(thrown).classes : [];
  mapEach(points, (/** @type {Point} */ point) => {
    const { exception, slots, stack } = /** @type {PagePoint} */ (point.declared);
    if (!exception || isSpent(point) || (exception !== '*' && exception !== typeof thrown && !some(classes, (name) => name === exception))) return;
    /** @type {Site} */
    const site = { number: 0, point, seal: 0, slots, traced: null };
    const reader = () => thrown;
    if (admitsLine(site, reader, clock())) {
      const frames = framesOfError(thrown);
      let count = 0;
      point.hits++;
      if (outbox.isFull()) point.tally.dropped++;
      else {
        outbox.add(point.tally, `{"time":${wallClock()},"at":${writeFrame(frames.length ? frames[0] : place)},` +
          `"captures":${writeCaptures(site, reader, '')},"stack":${jsonList(filtered(frames, () => count++ < stack), writeFrame)}}`);
      }
    }
    outbox.passed(point.tally, clock());
  });
}

/** @type {(event: any) => void} */
function onError(event) {
  if (typeof event.message !== 'string') return; // some other event of that name
  // Of a script from another origin, the browser gives only a message.
  const thrown = event.error === null && !event.lineno ? event.message : event.error;
  each(onStack, (frame) => (frame.suspected = { value: thrown }));
  quietly(() => passUncaught(thrown, `@${event.filename}:${event.lineno}:${event.colno}`));
}

/** @type {(event: any) => void} */
const onRejection = (event) => quietly(() => passUncaught(event.reason, '@::'));
