// Range traces: what a hit shows.

/**
 * @typedef {{ name: string, value: unknown, fixed: boolean, secret: boolean }} Local
 *
 * What a hit shows, as JSON. Without variables, it shows no change.
 * @typedef {{ captures: string, variables: string, stack: string }} View
 */

const goneReason = 'the frame was gone before it could be read';

/** @type {(value: unknown) => boolean} */
const isReceiver = (value) => value !== undefined && value !== realm;

/** @type {(site: Site, traced: Traced, reader: Reader) => Local[]} */
function readLocals(site, traced, reader) {
  /** @type {Local[]} */
  const locals = [];
  each(traced.variables, ({ slot, outer, fixed }) => {
    const { name, absent, secret } = /** @type {Slot} */ (site.slots[slot]);
    try {
      const value = absent ? undefined : reader(slot);
      const dull = name === 'this' ? !isReceiver(value) : outer && typeof value === 'function';
      if (!absent && !dull) push(locals, { name, value, fixed, secret });
    } catch {
      // It is not initialised yet.
    }
  });
  return locals;
}

/** @type {(site: Site, name: string, value: unknown, secret: boolean) => string} */
const writeNamed = (site, name, value, secret) =>
  `{"q":${quote(name)},"v":${new Renderer(site.point.declared.reading, [], null).render(member('', value), secret, false)}}`;

/** @type {(name: string, reason: string) => string} */
const writeUnknown = (name, reason) => `{"q":"${name}","s":"not_found","e":${quote(reason)}}`;

/** @type {(site: Site, reader: Reader) => string} */
const writeVariables = (site, reader) => site.point.declared.captures.length || !site.traced ? '' :
  jsonList(readLocals(site, site.traced, reader), ({ name, value, secret }) => writeNamed(site, name, value, secret));

/** @type {(site: Site, reader: Reader, entry: Callable | null) => View} */
function viewOf(site, reader, entry) {
  const { stack } = site.point.declared;
  return { captures: writeCaptures(site, reader, ''), variables: writeVariables(site, reader), stack: stack && entry ? writeStack(entry, stack) : '[]' };
}

/** @type {(site: Site) => View} */
const viewOfGone = (site) =>
  ({ captures: jsonList(site.point.declared.captures, () => writeUnknown('', goneReason)), variables: '', stack: '[]' });

/** @type {(activation: Activation, phase: string, unwinds: boolean, variables: string) => string} */
function writeStep(activation, phase, unwinds, variables) {
  const { shown: before, task, level } = activation;
  activation.shown = variables || before;
  return (task > 1 ? `,"thread":${task},"threadName":"task ${task}"` : '') +
    `,"phase":"${phase}","depth":${level},"unwinds":${unwinds},"variables":${activation.shown},"before":${before}`;
}

/** @type {(activation: Activation, site: Site, phase: string, unwinds: boolean, view: View, extra: string) => void} */
function emit(activation, site, phase, unwinds, view, extra) {
  const { point } = site;
  if (isSpent(point)) return;
  point.hits++;
  if (outbox.isFull() && !point.declared.waits) point.tally.dropped++;
  else {
    const captures = extra ? slice(view.captures, 0, -1) + (view.captures === '[]' ? '' : ',') + extra + ']' : view.captures;
    outbox.add(point.tally, writeHit(site, captures, view.stack, writeStep(activation, phase, unwinds, view.variables)));
  }
  outbox.passed(point.tally, clock());
}
