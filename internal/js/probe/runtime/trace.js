// Range traces: which activation a pass belongs to, and its phase.

/**
 * TraceSite of trace.go, which explains the members.
 * @typedef {object} Traced
 * @property {number} function
 * @property {'line' | 'outside' | 'return'} kind
 * @property {number} line
 * @property {number} order
 * @property {boolean} first
 * @property {boolean} resumable
 * @property {boolean} async
 * @property {boolean} awaits it is resumable, and no generator
 * @property {boolean} suspends
 * @property {boolean} nests
 * @property {boolean} guarded
 * @property {boolean} finalized
 * @property {boolean} inFinally
 * @property {number[]} catches
 * @property {Expression | null} caught
 * @property {boolean} returns
 * @property {Expression | null} result
 * @property {boolean} computed
 * @property {boolean} unseen
 * @property {boolean} secretResult
 * @property {{ slot: number, outer: boolean, fixed: boolean }[]} variables
 *
 * @typedef {{ name: string, value: unknown, fixed: boolean, secret: boolean }} Local
 *
 * What a hit shows, as JSON. Without variables, it shows no change.
 * @typedef {{ captures: string, variables: string, stack: string }} View
 *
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
const goneReason = 'the frame was gone before it could be read';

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

/** @type {(site: Site, traced: Traced, reader: Reader, now: number) => boolean} */
function passTraced(site, traced, reader, now) {
  if (traced.kind !== 'line' && !running.length && !suspended.length) return false;
  const frames = framesBelow(hit);
  sweep(frames);
  const open = continued(site, traced, reader, frames.length);
  if (open) settleThrow(open, site, traced, reader);
  if (traced.kind === 'return') return open !== null && passReturn(open, site, traced, reader, now);
  const sameLine = open !== null && open.line === traced.line && open.at.order < traced.order;
  if (traced.kind === 'outside' || (!sameLine && !admitsLine(site, reader, now))) {
    if (open) {
      takeOut(open);
      emit(open, site, 'leave', false, viewOf(site, reader, hit), '');
    }
    return false;
  }
  if (!open && site.point.declared.stops) {
    // It is an activation only if the debugger records the stop.
    const step = () => {
      const activation = beginActivation(site, traced, frames);
      arrive(activation, site, traced, reader);
      return writeStep(activation, 'enter', false, writeVariables(site, reader));
    };
    push(waiting, { site, reader, failure: '', phase: 'enter', step });
    return true;
  }
  const activation = open ?? beginActivation(site, traced, frames);
  const view = sameLine ? null : viewOf(site, reader, hit);
  if (view) emit(activation, site, open ? 'line' : 'enter', false, view, '');
  if (arrive(activation, site, traced, reader) && activation.ending && !traced.finalized) {
    takeOut(activation);
    emit(activation, site, 'return', false, view ?? viewOf(site, reader, hit), activation.ending.extra);
  }
  return false;
}

/**
 * Moves an activation to a line's site. It answers whether that returns a result that is known already.
 * @type {(activation: Activation, site: Site, traced: Traced, reader: Reader) => boolean}
 */
function arrive(activation, site, traced, reader) {
  activation.site = site;
  activation.at = traced;
  activation.line = traced.line;
  if (traced.suspends && !followsAwaits(activation)) activation.locals = readLocals(site, traced, reader);
  if (!traced.inFinally) {
    activation.progress++;
    activation.ending = null;
  }
  if (!traced.returns) return false;
  const known = reread(site, reader, traced.result);
  const extra = known ? writeResult(site, reader, known.value, known.secret || traced.result?.namesSecret === true) :
    writeUnknown('$return', 'V8 does not show this result; name its expression in the captures');
  activation.ending = { site, phase: 'return', extra, view: null };
  activation.doubt = null;
  return known !== null;
}

/** @type {(site: Site, reader: Reader, expression: Expression | null) => Outcome | null} Runs none of the program's code. */
function reread(site, reader, expression) {
  const outcome = expression && new Evaluation(reader, site.slots, { ...site.point.declared.reading, level: 0, agentPaths: false }, null).run(expression);
  return outcome && !outcome.failure ? outcome : null;
}

/** @type {(site: Site, reader: Reader, value: unknown, secret: boolean) => string} */
function writeResult(site, reader, value, secret) {
  if (value === undefined || !site.traced) return '';
  // A function may hand back one of its secrets, which no name then gives away.
  const isLocalSecret = some(readLocals(site, site.traced, reader), (local) => same(local.value, value) && namesSecret(local.name));
  return writeNamed(site, '$return', value, secret || isLocalSecret || site.traced.secretResult);
}

/** @type {(activation: Activation, site: Site, traced: Traced, reader: Reader, now: number) => boolean} */
function passReturn(activation, site, traced, reader, now) {
  takeOut(activation);
  if (!traced.computed) {
    const { ending } = activation;
    emit(activation, site, 'return', false, viewOf(site, reader, hit), ending?.phase === 'return' ? ending.extra : '');
    return false;
  }
  // A condition cannot see the result, so the debugger stops and calls returned.
  weakSet(returning, reader, { activation, since: now, view: viewOf(site, reader, hit) });
  push(waiting, { site, reader, failure: '', phase: 'return', step: noStep });
  return true;
}

/** @type {WeakMap<Reader, { activation: Activation, since: number, view: View }>} */
const returning = new NativeWeakMap();

/** @type {(number: number, given: unknown, fulfilled: unknown) => void} Of an async function, V8 shows the promise. */
function returned(number, given, fulfilled) {
  const { site, reader } = stoppedAt(number);
  const value = site.traced?.async ? fulfilled : given;
  const { activation, since, view } = weakGet(returning, reader);
  site.point.tally.heldMs += clock() - since;
  emit(activation, site, 'return', false, view, writeResult(site, reader, value, false));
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

/**
 * The next site shows whether an exception came: a catch is entered only by one.
 * @type {(activation: Activation, site: Site, traced: Traced, reader: Reader) => void}
 */
function settleThrow(activation, site, traced, reader) {
  const { doubt, told } = activation;
  const catches = entersCatch(activation.at, traced);
  if (!traced.inFinally || catches) {
    activation.doubt = null;
    activation.told = false;
  } else if (doubt) doubt.view = null;
  if (!catches || told) return;
  const caught = reread(site, reader, traced.caught);
  const extra = caught ? writeNamed(site, '$exception', caught.value, false) : doubt?.extra ?? writeUnknown('$exception', 'the catch does not name it');
  emit(activation, activation.site, 'throw', false, doubt?.view ?? { ...viewOf(site, reader, null), variables: '' }, extra);
  activation.ending = null;
  activation.line = 0;
}

/** @type {(number: number, depth: number, exception: unknown, sure: boolean, reader: Reader) => void} */
function threw(number, depth, exception, sure, reader) {
  /** @type {Site | undefined} */
  const site = mapGet(sites, number);
  const open = site?.traced && runningAt(site.point, site.traced, depth);
  if (!site?.traced || !open || open.awaiting) return;
  const { guarded, finalized } = site.traced;
  const view = viewOf(site, reader, null);
  const extra = writeNamed(site, '$exception', exception, false);
  if (!sure) {
    open.doubt = { site, phase: 'throw', extra, view };
    return;
  }
  open.doubt = null;
  open.line = 0;
  open.told = guarded;
  open.ending = guarded ? null : { site, phase: 'leave', extra: '', view: null };
  if (!guarded && !finalized) takeOut(open);
  emit(open, site, 'throw', !guarded && !finalized, view, extra);
}

// Following a frame across an await. Node.js has hooks for promises: V8 makes one for each await, as a child of what is
// awaited, and announces it again just before the frame goes on. For a value that is no promise it first makes one more.

/** @type {(() => { createHook(hooks: object): () => void } | undefined) | null} Set by a host that has them. */
let loadPromiseHooks = null;
/** @type {(() => void) | null} */
let stopHooks = null;
/** @typedef {{ activations: Activation[], promise: object, awaited: object }} Await */
/** @type {WeakMap<object, Await>} */
const awaits = new NativeWeakMap();
const promiseThen = uncurry(Promise.prototype.then);

const awaitsAreWatched = () => stopHooks !== null;

function watchAwaits() {
  stopHooks ??= loadPromiseHooks?.()?.createHook({ __proto__: null, init: promiseMade, before: promiseTaken }) ?? null;
}

function unwatchAwaits() {
  stopHooks?.();
  stopHooks = null;
}

/** @type {(work: () => void) => void} Node.js ends the program if a hook throws. */
function quietly(work) {
  if (busy) return;
  busy = true;
  try {
    work();
  } catch {
    // The program's stack is full, or the transport has failed.
  } finally {
    busy = false;
  }
}

/** @type {(frame: any) => boolean} */
const isHookFrame = (frame) => frame.getFileName() === 'node:internal/promise_hooks';

/** @type {(promise: object, parent?: object) => void} */
function promiseMade(promise, parent) {
  if (!parent || (!some(running, followsAwaits) && !weakGet(awaits, parent))) return;
  quietly(() => {
    /** @type {Await | undefined} */
    let wait = weakGet(awaits, parent);
    if (!wait) {
      const callSites = filtered(callers(promiseMade, Infinity), (frame) => !frame.isAsync() && !isHookFrame(frame));
      if (!callSites.length || callSites[0].getLineNumber() === null) return; // made by then
      const frames = filtered(callSites, (frame) => frame.getLineNumber() !== null);
      sweep(frames);
      wait = { activations: filtered(running, (open) => open.depth === frames.length && open.at.awaits), promise, awaited: parent };
      if (!wait.activations.length) return;
    }
    wait.promise = promise;
    wait.awaited = parent;
    weakSet(awaits, promise, wait);
    each(wait.activations, (open) => {
      open.awaiting = true;
      if (!open.at.inFinally) open.doubt = null;
    });
  });
}

/** @type {(promise: object) => void} */
function promiseTaken(promise) {
  /** @type {Await | undefined} */
  const wait = weakGet(awaits, promise);
  if (wait?.promise !== promise) return;
  quietly(() => {
    const frames = filtered(framesBelow(promiseTaken), (frame) => !isHookFrame(frame));
    sweep(frames);
    each(filtered(wait.activations, isOpen), (open) => {
      takeOut(open);
      open.awaiting = false;
      open.depth = frames.length + 1;
      push(running, open);
      learnOutcome(open, wait.awaited);
    });
  });
}

/**
 * V8 does not stop where an await throws. The await has handled the promise already, so asking it changes nothing.
 * @type {(activation: Activation, awaited: object) => void}
 */
function learnOutcome(activation, awaited) {
  const { site, progress } = activation;
  /** @type {(rejected: boolean) => (outcome: unknown) => void} */
  const learn = (rejected) => (outcome) => {
    quietly(() => {
      if (rejected && activation.progress === progress && !site.traced?.guarded) {
        activation.doubt = null;
        activation.ending = { site, phase: 'throw', extra: writeNamed(site, '$exception', outcome, false), view: null };
      }
      activation.unsettled--;
      if (isOpen(activation) && !activation.awaiting) depart(activation);
    });
  };
  activation.unsettled++;
  promiseThen(awaited, learn(false), learn(true));
}
