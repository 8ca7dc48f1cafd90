// Breakpoints and capture points: what becomes of a pass.

/**
 * @typedef {object} Point
 * @property {Declaration} declared
 * @property {Tally} tally
 * @property {number} hits
 * @property {number} secondEnds
 * @property {number} hitsThisSecond
 * @property {WeakMap<object, boolean>} returns which of the program's code has been seen to return, and which not to
 *
 * @typedef {object} Site
 * @property {number} number
 * @property {Point} point
 * @property {Slot[]} slots
 * @property {number} seal tells its reader from that of another debugger's site with the same number
 * @property {Traced | null} traced
 *
 * A pass that wants its thread stopped. Its reader stays good while the thread is.
 * @typedef {object} Waiting
 * @property {Site} site
 * @property {Reader} reader
 * @property {string} failure
 * @property {string} phase
 * @property {() => string} step the members that a range adds to its hit
 */

/** @type {Map<string, Point>} */
const points = new NativeMap();
/** @type {Map<number, Site>} */
const sites = new NativeMap();
/** @type {Waiting[]} */
let waiting = [];
/** A probe does not fire inside an evaluation. */
let busy = false;
let diverting = false, diverted = false;

/**
 * While it is on, each pass stops and does nothing else. It answers whether one has.
 * @type {(on: boolean) => boolean}
 */
function divert(on) {
  const happened = diverted;
  diverting = on;
  diverted = false;
  return happened;
}

/** @type {(declared: Declaration) => void} */
function definePoint(declared) {
  const point = mapGet(points, declared.id);
  if (point) point.declared = declared;
  else mapSet(points, declared.id, { declared, tally: new Tally(declared.id), hits: 0, secondEnds: 0, hitsThisSecond: 0, returns: new NativeWeakMap() });
}

/** @type {(id: string, number: number, seal: number, slots: Slot[], traced: Traced | null) => void} */
function defineSite(id, number, seal, slots, traced) {
  const point = mapGet(points, id);
  if (point) mapSet(sites, number, { number, point, seal, slots, traced });
}

/** @type {(id: string) => void} */
function removePoint(id) {
  endDeparted();
  forgetTraces(mapGet(points, id));
  outbox.send();
  mapDelete(points, id);
  mapEach(sites, (/** @type {Site} */ site) => site.point.declared.id === id && mapDelete(sites, site.number));
}

/** @type {(site: Site, reader: Reader, expression: Expression) => Outcome} */
const evaluateAt = (site, reader, expression) => new Evaluation(reader, site.slots, site.point.declared.reading, null).run(expression);

/**
 * @typedef {{ holds: boolean, failure: string, unscoped: boolean }} Judgement
 * @type {(site: Site, reader: Reader) => Judgement}
 */
function judge(site, reader) {
  const { condition, reading } = site.point.declared;
  return condition ? judgeCondition(condition, reader, site.slots, reading) : { holds: true, failure: '', unscoped: false };
}

/** @type {(condition: Expression, reader: Reader, slots: Slot[], reading: Reading) => Judgement} */
function judgeCondition(condition, reader, slots, reading) {
  const outcome = new Evaluation(reader, slots, reading, null).run(condition);
  return { holds: !!outcome.value, failure: conditionFailure(outcome, condition.namesSecret), unscoped: outcome.failure?.unscoped === true };
}

/** @type {(site: Site, reader: Reader, extra: string) => string} */
function writeCaptures(site, reader, extra) {
  const { captures, reading } = site.point.declared;
  const list = jsonList(captures, (capture) => '{' + writeOutcome(evaluateAt(site, reader, capture), reading, null) + '}');
  return extra ? slice(list, 0, -1) + (captures.length ? ',' : '') + extra + ']' : list;
}

/** @type {(site: Site, captures: string, stack: string, step: string) => string} */
const writeHit = (site, captures, stack, step) =>
  `{"time":${wallClock()},"at":{"site":${site.number}},"captures":${captures},"stack":${stack}${step}}`;

/** @type {(point: Point) => boolean} */
const isSpent = ({ declared, hits }) => declared.maxHits > 0 && hits >= declared.maxHits;

/** @type {(point: Point, now: number) => boolean} */
function withinRate(point, now) {
  if (now >= point.secondEnds) {
    point.secondEnds = now + 1000;
    point.hitsThisSecond = 0;
  }
  return point.declared.maxRate === 0 || point.hitsThisSecond++ < point.declared.maxRate;
}

/**
 * Records a hit, or counts it as dropped.
 * @type {(site: Site, reader: Reader, stackOf: (site: Site) => string) => void}
 */
function record(site, reader, stackOf) {
  const { point } = site;
  const dropped = outbox.isFull() && !point.declared.waits;
  const captures = dropped ? '' : writeCaptures(site, reader, '');
  if (trial.balked) {
    point.hitsThisSecond--;
    return;
  }
  point.hits++;
  if (dropped) point.tally.dropped++;
  else outbox.add(point.tally, writeHit(site, captures, stackOf(site), ''));
}

const noStep = () => '';

/** @type {(site: Site) => string} */
const stackBelowHit = ({ point }) => (point.declared.stack ? writeStack(hit, point.declared.stack) : '[]');

/** @type {(site: Site, reader: Reader, now: number, stackOf: (site: Site) => string) => boolean} */
function passPoint(site, reader, now, stackOf) {
  const { point } = site;
  const { holds, failure } = judge(site, reader);
  if (trial.balked) return false;
  if (point.declared.stops && (holds || failure)) {
    push(waiting, { site, reader, failure, phase: '', step: noStep });
    return true;
  }
  if (failure) {
    point.tally.failed++;
    point.tally.failure = failure;
  } else if (!holds) point.tally.false++;
  else if (!withinRate(point, now)) point.tally.limited++;
  else record(site, reader, stackOf);
  return false;
}

/** @type {(site: Site, reader: Reader, now: number) => boolean} */
function passOrDefer(site, reader, now) {
  const stops = onTrial(site.point, false, () => passPoint(site, reader, now, stackBelowHit));
  if (trial.balked) push(trial.deferred, { site, reader, stack: stackBelowHit(site), since: clock() });
  return stops || trial.balked;
}

/**
 * What a condition or a patched script calls. It answers whether to stop, and never throws.
 * @type {(number: number, seal: number, reader: Reader) => boolean}
 */
function hit(number, seal, reader) {
  /** @type {Site | undefined} */
  let site;
  if (busy) return false;
  if (diverting) return (diverted = true);
  busy = true;
  try {
    site = mapGet(sites, number);
    if (!site || site.seal !== seal || (isSpent(site.point) && !site.point.declared.stops)) return false;
    const { tally, declared } = site.point;
    const start = clock();
    let stops = site.traced ? passTraced(site, site.traced, reader, start) : passOrDefer(site, reader, start);
    const end = clock();
    tally.heldMs += end - start;
    outbox.passed(tally, end);
    // Nothing can wait in JavaScript, but a stop lasts until the receiver has caught up.
    stops ||= declared.waits && outbox.isFull();
    if (stops) outbox.send();
    return stops;
  } catch {
    // The program's stack is full, or the transport has failed.
    if (site) site.point.tally.dropped++;
    return false;
  } finally {
    busy = false;
  }
}

/** @type {Waiting[]} Those of the present stop. */
let stopped = [];

function takePasses() {
  passDeferred();
  stopped = waiting;
  waiting = [];
  outbox.flush(outbox.sent); // the stop has come after all that was sent
  return jsonList(stopped, ({ site, failure, phase }) =>
    `{"bp":${site.point.tally.id},"site":${site.number},"failure":${quote(failure)},"phase":"${phase}"}`);
}

/** @type {(number: number) => Waiting} */
function stoppedAt(number) {
  const found = filtered(stopped, ({ site }) => site.number === number);
  if (!found.length) throw new NativeError('that pass is over');
  return /** @type {Waiting} */ (found[found.length - 1]);
}

/** @type {(number: number) => string} */
function snapshot(number) {
  const { site, reader, step } = stoppedAt(number);
  return writeHit(site, onTrial(site.point, true, () => writeCaptures(site, reader, '')), '[]', step());
}
