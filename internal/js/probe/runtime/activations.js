// Range traces: which call of a function a pass belongs to.

/**
 * A hit that waits until its frame is seen to be gone, since V8 has no place to break at for it.
 * @typedef {{ site: Site, phase: string, extra: string, view: View | null }} Ending
 *
 * One frame's stay in a range.
 * @typedef {object} Activation
 * @property {Site} site the last that it passed
 * @property {Traced} at that site's
 * @property {number} line of its last hit, or 0 if the next site is a hit on any line
 * @property {number} depth of the stack while it runs
 * @property {string} owner names the function at that depth
 * @property {number} task with `level`, what its hits report as their thread and depth
 * @property {number} level
 * @property {Local[]} locals at its last site, if it may have to be told from others by them
 * @property {string} shown the variables of its last hit
 * @property {Ending | null} ending how it ends, once its finally blocks have run
 * @property {Ending | null} doubt an exception that may have reached it
 * @property {boolean} told the exception that it is handling has had its hit
 * @property {boolean} awaiting it is in an await whose end will be announced
 * @property {number} unsettled how many of its awaits have ended with an outcome yet to be told
 * @property {number} progress how many sites outside finally blocks it has passed
 */

const maxActivations = 512;

/** @type {Activation[]} Those on the stack when it was last looked at, outermost first. */
let running = [];
/** @type {Activation[]} The others, longest idle first. */
let suspended = [];

/** @type {(activation: Activation) => boolean} */
const isOpen = (activation) => some(running, (open) => open === activation) || some(suspended, (open) => open === activation);

/** @type {(activation: Activation) => void} */
function takeOut(activation) {
  running = filtered(running, (open) => open !== activation);
  suspended = filtered(suspended, (open) => open !== activation);
}

/** @type {(point: Point | null) => void} Forgets the activations of a range, or of all. */
function forgetTraces(point) {
  running = filtered(running, (open) => point !== null && open.site.point !== point);
  suspended = filtered(suspended, (open) => point !== null && open.site.point !== point);
  if (!some(running, followsAwaits) && !some(suspended, followsAwaits)) unwatchAwaits();
}

/** @type {(activation: Activation) => boolean} */
const followsAwaits = ({ at }) => at.awaits && awaitsAreWatched();

/**
 * Lists frames as a debugger does: without the engine's own functions, and without those that await this one.
 * @type {(entry: Callable) => any[]}
 */
const framesBelow = (entry) =>
  filtered(callers(entry, Infinity), (frame) => typeof frame === 'string' || (!frame.isAsync() && frame.getLineNumber() !== null));

/** @type {(frames: any[], depth: number) => string} */
function ownerAt(frames, depth) {
  const frame = depth > frames.length ? '' : frames[frames.length - depth];
  if (typeof frame === 'string') return slice(frame, 0, indexOf(frame, '@') + 1);
  return `${frame.getEnclosingLineNumber()}:${frame.getEnclosingColumnNumber()}:${frame.getFileName()}`;
}

/** @type {(frames: any[]) => void} Takes those off `running` that are no longer on the stack. */
function sweep(frames) {
  const were = running;
  running = filtered(were, (open) => !open.awaiting && ownerAt(frames, open.depth) === open.owner);
  for (let i = were.length - 1; were.length > running.length && i >= 0; i--) {
    const open = /** @type {Activation} */ (were[i]);
    if (!some(running, (other) => other === open)) depart(open);
  }
}

/** @type {(activation: Activation) => void} */
function depart(activation) {
  takeOut(activation);
  if (activation.awaiting || activation.unsettled > 0 || (activation.at.suspends && !followsAwaits(activation))) {
    push(suspended, activation);
    return;
  }
  const { ending, doubt } = activation;
  let last = doubt ?? ending;
  // A return that would have been seen has not happened. Of an unseen one whose expression may have thrown, nothing can be said.
  if (ending?.phase === 'return') last = !ending.site.traced?.unseen ? doubt : doubt ? null : ending;
  if (last) emit(activation, last.site, last.phase, last.phase !== 'return', last.view ?? viewOfGone(last.site), last.extra);
}

/** Ends the activations whose frames have gone unseen. */
function endDeparted() {
  if (running.length && !busy) sweep(framesBelow(endDeparted));
}

/** @type {(point: Point, traced: Traced, depth: number) => Activation | null} */
const runningAt = (point, traced, depth) =>
  filtered(running, (open) => open.depth === depth && open.site.point === point && open.at.function === traced.function)[0] ?? null;

/**
 * Finds the activation that a pass continues, and ends one of an earlier call in the same place.
 * @type {(site: Site, traced: Traced, reader: Reader, depth: number) => Activation | null}
 */
function continued(site, traced, reader, depth) {
  const open = runningAt(site.point, traced, depth);
  if (open && !traced.first && mayGoOn(open, traced)) return open;
  if (open) depart(open);
  if (traced.first || !traced.resumable || (traced.awaits && awaitsAreWatched())) return null;
  const resumed = likeliest(site.point, traced, readLocals(site, traced, reader));
  if (resumed) {
    takeOut(resumed);
    resumed.depth = depth;
    push(running, resumed);
  }
  return resumed;
}

/** @type {(activation: Activation, next: Traced) => boolean} */
function mayGoOn(activation, next) {
  const { at, ending } = activation;
  if (at.suspends && !followsAwaits(activation)) return false;
  return !ending || next.inFinally || next.kind === 'return' || entersCatch(at, next) || (next.returns && at.returns && next.line !== at.line);
}

/** @type {(from: Traced, to: Traced) => boolean} */
const entersCatch = (from, to) => from.guarded && to.catches.length > 0 && !some(from.catches, (block) => block === to.catches[0]);

/**
 * Nothing names the frame of a generator, or that of an async function outside Node.js, so its variables must.
 * @type {(point: Point, traced: Traced, locals: Local[]) => Activation | null}
 */
function likeliest(point, traced, locals) {
  /** @type {Activation | null} */
  let best = null;
  let bestScore = -1;
  each(suspended, (open) => {
    if (open.site.point !== point || open.at.function !== traced.function) return;
    // Among equals, the one that stopped nearest before this site.
    let score = open.at.order < traced.order ? 1 / (1 + traced.order - open.at.order) : 0;
    each(locals, (now) => each(open.locals, (was) => {
      if (was.name === now.name) score += same(was.value, now.value) ? 1 : was.fixed && now.fixed ? -Infinity : 0;
    }));
    if (score <= bestScore) return;
    best = open;
    bestScore = score;
  });
  return best;
}

/**
 * Hits nest by their depth within a thread. An activation that may overlap others in time gets a task of its own.
 * @type {(site: Site, traced: Traced, frames: any[]) => Activation}
 */
function beginActivation(site, traced, frames) {
  const depth = frames.length;
  /** @type {(test: (open: Activation) => boolean) => boolean} */
  const any = (test) => some(running, test) || some(suspended, test);
  if (running.length + suspended.length >= maxActivations) takeOut(/** @type {Activation} */ (suspended[0] ?? running[0]));
  const outer = running.length ? running[running.length - 1] : undefined;
  const nests = outer && (outer.depth === depth ||
    ((!traced.resumable || (outer.at.nests && depth === outer.depth + 1)) && !any((open) => open.task === outer.task && open.level > outer.level)));
  let task = nests ? outer.task : 1;
  while (!nests && any((open) => open.task === task)) task++;
  if (traced.awaits) watchAwaits();
  /** @type {Activation} */
  const activation = {
    site, at: traced, line: 0, depth, owner: ownerAt(frames, depth), task, level: nests ? outer.level + depth - outer.depth : depth,
    locals: [], shown: '[]', ending: null, doubt: null, told: false, awaiting: false, unsettled: 0, progress: 0,
  };
  push(running, activation);
  return activation;
}
