// Range traces: the phase of a pass, from entering a range to leaving it.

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
 */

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
