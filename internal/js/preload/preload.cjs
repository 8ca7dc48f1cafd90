// Runs first in each Node.js process of a launch, by NODE_OPTIONS. It starts the bridge to Tandem, and holds the
// process until its breakpoints are set.
'use strict';

const { getEnvironmentData, isMainThread, setEnvironmentData, Worker } = require('node:worker_threads');
const { readFileSync, realpathSync, writeSync } = require('node:fs');
const { join } = require('node:path');

/** The stages of the bridge, which only go up. */
const STARTING = 0, HOLDING = 1, RUNNING = 2;
const START_MS = 60_000, EXIT_MS = 10_000, POLL_MS = 2;
const STAGE = 'tandem.stage';

if (!isMainThread) {
  holdWorker();
} else if (hasInspector()) {
  try {
    /** @type {{port: number, token: string, answer: string, launchers: string, conditionURL: string}} */
    const settings = JSON.parse(readFileSync(join(__dirname, 'settings.json'), 'utf8'));
    const main = mainFile();
    if (!new RegExp(settings.launchers).test(main.replaceAll('\\', '/'))) debug({ ...settings, main });
  } catch (error) {
    writeSync(2, `tandem: process ${process.pid} runs without the debugger: ${error}\n`);
  }
}

/** Node.js's own wait for a debugger cannot be terminated, and so could keep the process from exiting. */
function holdWorker() {
  const stage = getEnvironmentData(STAGE);
  const released = Symbol.for('tandem.released');
  if (!(stage instanceof Int32Array)) return;
  for (let waited = 0; waited < START_MS && !(released in globalThis); waited += POLL_MS) {
    if (Atomics.wait(stage, 0, RUNNING, POLL_MS) === 'not-equal') break;
  }
  Reflect.deleteProperty(globalThis, released);
}

/**
 * The process that starts those of --test or --watch has none, and would abort if it were asked for it.
 * @returns {boolean}
 */
function hasInspector() {
  const options = [...(process.env.NODE_OPTIONS ?? '').split(/\s+/), ...process.execArgv].join(' ').replaceAll('_', '-') + ' ';
  const startsTests = /(^| )--test /.test(options) && !/-test-isolation[= ]none /.test(options);
  return !startsTests && !/(^| )--watch(-path)?[= ]/.test(options);
}

/** @returns {string} */
function mainFile() {
  const written = process.argv[1] ?? '';
  try {
    return written && realpathSync(written);
  } catch {
    return written;
  }
}

/** @param {object} settings */
function debug(settings) {
  const stage = new Int32Array(new SharedArrayBuffer(4));
  const bridge = new Worker(join(__dirname, 'tandem-bridge.cjs'), {
    workerData: { ...settings, stage }, execArgv: [], env: {}, stdout: true, stderr: true,
  });
  bridge.on('error', () => {}).unref();
  // The inspector is served during these waits, by interrupts.
  if (Atomics.wait(stage, 0, STARTING, START_MS) === 'timed-out') throw new Error('its bridge did not start');
  Atomics.wait(stage, 0, HOLDING);
  setEnvironmentData(STAGE, stage);

  let left = false;
  const leave = () => {
    if (left) return;
    left = true;
    bridge.postMessage('exit');
    Atomics.wait(stage, 0, RUNNING, EXIT_MS);
  };
  // Leaving comes after the program's own exit listeners, which may have breakpoints, and before Node.js would say
  // on standard error that it waits for a debugger.
  const hooks = /** @type {{emit: Function, reallyExit: Function}} */ (/** @type {unknown} */ (process));
  const { reallyExit } = hooks;
  const inherited = Object.getPrototypeOf(process);
  const own = Object.hasOwn(process, 'emit') ? hooks.emit : undefined;
  Object.defineProperty(process, 'emit', {
    configurable: true,
    writable: true,
    /** @param {unknown[]} args */
    value: function emit(...args) {
      try {
        return Reflect.apply(own ?? inherited.emit, this, args);
      } finally {
        if (args[0] === 'exit') leave();
      }
    },
  });
  hooks.reallyExit = (/** @type {unknown[]} */ ...args) => {
    leave();
    return Reflect.apply(reallyExit, process, args);
  };
}
