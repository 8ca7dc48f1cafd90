// The one global, through which conditions, patched scripts and the debugger reach the runtime.

const globalName = '__tandem';

/**
 * @typedef {object} Host
 * @property {(batch: string) => void} transport
 * @property {boolean} eager as in outbox
 * @property {((value: unknown) => boolean) | null} isProxy
 * @property {((run: () => void) => () => void) | null} onExit returns what undoes it
 */

/** @type {(host: Host) => object} */
function install(host) {
  realm[globalName]?.close();
  outbox.transport = host.transport;
  outbox.eager = host.eager;
  if (host.isProxy) isProxy = host.isProxy;
  const unhook = host.onExit?.(() => {
    outbox.closing = true;
    try {
      endDeparted();
      outbox.send();
    } catch {
      // Nobody listens any more.
    }
  });
  const runtime = {
    __proto__: null,
    hit,
    elsewhere,
    divert,
    definePoint,
    defineSite,
    removePoint,
    /** @param {number} received */
    flush(received) {
      endDeparted();
      outbox.flush(received);
    },
    takePasses,
    giveUp,
    snapshot,
    returned,
    threw,
    hold,
    /** @param {number} ref */
    held: (ref) => handleOf(ref).value,
    /** @param {number} ref */
    drop: (ref) => mapDelete(handles, ref),
    tell,
    answerAgain,
    evaluateAll,
    test,
    scopeNames,
    variables,
    members,
    findMember,
    storeMember,
    complete,
    exceptionChain,
    release() {
      listed = new NativeMap();
      release();
    },
    close() {
      unhook?.();
      endDeparted();
      forgetTraces(null);
      delete realm[globalName];
      outbox.send();
    },
  };
  defineProperty(realm, globalName, /** @type {PropertyDescriptor} */ ({ __proto__: null, value: runtime, configurable: true }));
  return runtime;
}

/**
 * Installs the runtime for a debugger, which has added a binding and may lend Node.js's require.
 * @type {(binding: string, require: any) => object}
 */
function installForDebugger(binding, require) {
  const transport = realm[binding];
  if (!transport) return realm[globalName]; // this debugger has installed it already
  delete realm[binding];
  trial.possible = true;
  // A page may have a module loader of that name.
  const inNode = typeof require === 'function' && hasOwn(require, 'extensions') && hasOwn(require, 'cache');
  const process = inNode ? require('process') : realm.process;
  const util = inNode ? require('util') : process?.getBuiltinModule?.('util');
  if (inNode) loadPromiseHooks = () => require('v8').promiseHooks;
  /** @type {Host['onExit']} */
  const onExit = (run) => {
    process.on('exit', run);
    return () => process.removeListener('exit', run);
  };
  return install({ transport, eager: true, isProxy: util ? util.types.isProxy : null, onExit: util ? onExit : null });
}
