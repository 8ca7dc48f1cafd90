// Range traces: which activation a pass belongs to, and its phase.

/**
 * @typedef {object} Traced
 * @property {number} function
 * @property {'line' | 'outside' | 'return'} kind
 * @property {boolean} first
 * @property {boolean} resumable
 * @property {boolean} suspends
 * @property {boolean} secretResult
 * @property {{ slot: number, fixed: boolean }[]} variables
 *
 * @typedef {{ name: string, value: unknown, fixed: boolean, secret: boolean }} Local
 *
 * One frame's stay in a range.
 * @typedef {object} Activation
 * @property {Traced} at its last line
 * @property {number} name the depth that it reports, which no other open activation has
 * @property {number} depth of the stack at its last line
 * @property {Local[]} locals
 * @property {string} shown the variables of its last hit
 */

const maxActivations = 512;

/** Counts frames as a debugger does: without the engine's own functions, and without those that await this one. */
const stackDepth = () =>
  filtered(callers(hit, Infinity), (frame) => typeof frame === 'string' || (!frame.isAsync() && frame.getLineNumber() !== null)).length;

/** @type {(site: Site, traced: Traced, reader: Reader) => Local[]} */
function readLocals(site, traced, reader) {
  /** @type {Local[]} */
  const locals = [];
  each(traced.variables, ({ slot, fixed }) => {
    const { name, absent, secret } = /** @type {Slot} */ (site.slots[slot]);
    try {
      const value = absent ? undefined : reader(slot);
      if (!absent && (name !== 'this' || isReceiver(value))) push(locals, { name, value, fixed, secret });
    } catch {
      // It is not initialised yet.
    }
  });
  return locals;
}

/** @type {(value: unknown) => boolean} */
const isReceiver = (value) => value !== undefined && value !== realm;

/**
 * Says how well a resumable activation fits a pass, or -1. Nothing names such a frame, so its variables must.
 * @type {(activation: Activation, depth: number, locals: Local[]) => number}
 */
function likeness(activation, depth, locals) {
  let score = !activation.at.suspends && activation.depth === depth ? locals.length + 1 : 0;
  let differs = false;
  each(locals, (now) => each(activation.locals, (was) => {
    if (was.name !== now.name) return;
    if (same(was.value, now.value)) score++;
    else differs ||= was.fixed && now.fixed;
  }));
  return differs ? -1 : score;
}

/** @type {(point: Point, traced: Traced, depth: number, locals: Local[]) => Activation | null} */
function findActivation(point, traced, depth, locals) {
  /** @type {Activation | null} */
  let best = null;
  let bestScore = -1;
  each(point.activations, (activation) => {
    if (activation.at.function !== traced.function) return;
    const score = traced.resumable ? likeness(activation, depth, locals) : activation.depth === depth ? 0 : -1;
    if (score <= bestScore) return;
    best = activation;
    bestScore = score;
  });
  return best;
}

/** @type {(point: Point, activation: Activation | null) => void} */
function forget(point, activation) {
  point.activations = filtered(point.activations, (open) => open !== activation);
}

/** @type {(point: Point, at: Traced, depth: number) => Activation} */
function newActivation(point, at, depth) {
  // Frames that cannot be resumed, and were not below this one, are gone.
  point.activations = filtered(point.activations, (open) => open.at.resumable || open.depth < depth);
  if (point.activations.length >= maxActivations) forget(point, point.activations[0] ?? null);
  let name = depth;
  while (some(point.activations, (open) => open.name === name)) name++;
  return { at, name, depth, locals: [], shown: '[]' };
}

/**
 * Returns the function that writes a hit's step. Only a hit that is written moves the activation's Before on.
 * @type {(site: Site, activation: Activation, locals: Local[], phase: string, unwinds: boolean) => () => string}
 */
const stepOf = (site, activation, locals, phase, unwinds) => () => {
  const { captures, reading } = site.point.declared;
  const before = activation.shown;
  if (!captures.length) {
    activation.shown = jsonList(locals, ({ name, value, secret }) =>
      `{"q":${quote(name)},"v":${new Renderer(reading, [], null).render(member('', value), secret, false)}}`);
  }
  return `,"phase":"${phase}","depth":${activation.name},"unwinds":${unwinds},"variables":${activation.shown},"before":${before}`;
};

/** @type {(site: Site, traced: Traced, reader: Reader, now: number) => boolean} */
function passTraced(site, traced, reader, now) {
  const { point } = site;
  if (traced.kind !== 'line' && !point.activations.length) return false;
  const depth = stackDepth();
  const locals = readLocals(site, traced, reader);
  const open = traced.first ? null : findActivation(point, traced, depth, locals);
  forget(point, open);
  if (traced.kind === 'return') {
    // A condition cannot see the result, so the debugger stops and calls returned.
    if (open) push(waiting, { site, reader, failure: '', phase: 'return', step: stepOf(site, open, locals, 'return', false) });
    return open !== null;
  }
  if (traced.kind === 'outside' || !admitsLine(site, reader, now)) {
    if (open) record(site, reader, stepOf(site, open, locals, 'leave', false), '', hit);
    return false;
  }
  const activation = open ?? newActivation(point, traced, depth);
  activation.at = traced;
  activation.depth = depth;
  activation.locals = locals;
  push(point.activations, activation);
  const step = stepOf(site, activation, locals, open ? 'line' : 'enter', false);
  const stops = point.declared.stops && !open;
  if (stops) push(waiting, { site, reader, failure: '', phase: 'enter', step });
  else record(site, reader, step, '', hit);
  return stops;
}

/**
 * Asks the condition and the rate, and counts a line that they leave out.
 * @type {(site: Site, reader: Reader, now: number) => boolean}
 */
function admitsLine(site, reader, now) {
  const { tally } = site.point;
  const { holds, failure, unscoped } = judge(site, reader);
  if (failure && (!unscoped || !tally.failed)) tally.failure = failure;
  if (unscoped) tally.unscoped++;
  else if (failure) tally.failed++;
  else if (!holds) tally.false++;
  else if (!withinRate(site.point, now)) tally.limited++;
  else return true;
  return false;
}

/** @type {(site: Site, name: string, value: unknown, secret: boolean) => string} */
const writeEnding = (site, name, value, secret) =>
  `{"q":"${name}","v":${new Renderer(site.point.declared.reading, [], null).render(member('', value), secret, false)}}`;

/** @type {(number: number, value: unknown) => void} */
function returned(number, value) {
  const { site, reader, step } = stoppedAt(number);
  // A function may hand back one of its secrets, which no name then gives away.
  const locals = site.traced ? readLocals(site, site.traced, reader) : [];
  const secret = some(locals, (local) => same(local.value, value) && namesSecret(local.name)) || site.traced?.secretResult === true;
  record(site, reader, step, value === undefined ? '' : writeEnding(site, '$return', value, secret), null);
  outbox.passed(site.point.tally, clock());
}

/** @type {(number: number, depth: number, exception: unknown, unwinds: boolean, reader: Reader) => void} */
function threw(number, depth, exception, unwinds, reader) {
  /** @type {Site | undefined} */
  const site = mapGet(sites, number);
  if (!site?.traced || isSpent(site.point)) return;
  const { point, traced } = site;
  const locals = readLocals(site, traced, reader);
  const open = findActivation(point, traced, depth, locals);
  if (open || (traced.kind === 'line' && admitsLine(site, reader, clock()))) {
    forget(point, open);
    const activation = open ?? newActivation(point, traced, depth);
    if (!unwinds) push(point.activations, activation);
    record(site, reader, stepOf(site, activation, locals, 'throw', unwinds), writeEnding(site, '$exception', exception, false), null);
  }
  outbox.passed(point.tally, clock());
}
