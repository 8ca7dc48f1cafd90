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
