// V8 cannot interrupt a breakpoint's condition, but it can an evaluation at a pause. So at the level Getters a pass
// pauses before it runs code of the program that is not known to return, and is made again there.

/** @typedef {{ site: Site, reader: Reader, stack: string, since: number }} Deferred */

const trial = {
  /** There is a debugger to pause for. */
  possible: false,
  /** @type {Point | null} The one whose expressions are being evaluated. */
  point: null,
  /** The debugger ends this evaluation if it takes too long. */
  bounded: false,
  /** The pass has to be made again at a pause. */
  balked: false,
  /** @type {object[]} What a bounded evaluation has run, in order. */
  tried: [],
  /** @type {Deferred[]} */
  deferred: [],
};

/** @type {<T>(point: Point, bounded: boolean, evaluate: () => T) => T} */
function onTrial(point, bounded, evaluate) {
  trial.point = trial.possible && point.declared.reading.level === levelGetters ? point : null;
  trial.bounded = bounded;
  trial.balked = false;
  try {
    const result = evaluate();
    each(trial.tried, (code) => mayLoop(code) || weakSet(point.returns, code, true));
    return result;
  } finally {
    endTrial();
  }
}

function endTrial() {
  trial.point = null;
  if (trial.tried.length) trial.tried = [];
}

/** @type {(code: object) => boolean} One that has a loop may return for some data only. */
function mayLoop(code) {
  const source = typeof code === 'function' ? sourceOf(code) : '';
  return some(['for (', 'for(', 'while (', 'while('], (loop) => contains(source, loop));
}

/**
 * Goes on only if the program's code may run now.
 * @type {(ev: Evaluation, code: object, what: string) => void}
 */
function admit(ev, code, what) {
  if (!trial.point) return;
  const returns = weakGet(trial.point.returns, code);
  if (returns === false) throw ev.fail('error', `${what}; it did not return in time, so this breakpoint does not run it again`);
  if (trial.bounded) push(trial.tried, code);
  else if (!returns || trial.balked) {
    trial.balked = true;
    throw ev.fail('error', what);
  }
}

/** Makes the passes that waited for this pause. If the debugger ends it, it can be called again. */
function passDeferred() {
  for (let next; (next = trial.deferred.length ? trial.deferred[0] : null);) {
    const { site, reader, stack, since } = next;
    onTrial(site.point, true, () => passPoint(site, reader, clock(), () => stack));
    trial.deferred = filtered(trial.deferred, (other) => other !== next);
    site.point.tally.heldMs += clock() - since;
    outbox.passed(site.point.tally, clock());
  }
}

/** Follows an evaluation that the debugger has ended. It answers whether another attempt would get further. */
function giveUp() {
  const { point, tried, deferred } = trial;
  endTrial();
  if (point && tried.length) {
    weakSet(point.returns, tried[tried.length - 1], false);
    return 'true';
  }
  trial.deferred = [];
  each(deferred, ({ site }) => {
    site.point.tally.dropped++;
    outbox.passed(site.point.tally, clock());
  });
  return toText(deferred.length > 0);
}
