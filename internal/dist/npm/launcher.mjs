// Runs the tandem program of this platform's package, and stands in for it.
import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import { isatty } from 'node:tty';

/** @typedef {{ name: string, version: string, optionalDependencies: Record<string, string> }} Manifest */
/** @typedef {import('node:child_process').ChildProcess} ChildProcess */

const require = createRequire(import.meta.url);
const windows = process.platform === 'win32';

/**
 * Ends this process as the program ends.
 * @param {string[]} args
 * @returns {void}
 */
export function launch(args) {
  const binary = findBinary();
  // The program must get a Ctrl-C once, since a second cuts its clean-up short. A terminal tells both processes
  // itself. Elsewhere the program has a process group of its own, and gets every signal from here.
  const inTerminal = windows || isatty(0);
  /** @type {ChildProcess} */
  let program;
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGQUIT'])) {
    process.on(signal, () => inTerminal || program.kill(signal));
  }
  for (const signal of /** @type {const} */ (['SIGTERM', 'SIGHUP'])) {
    process.on(signal, () => program.kill(windows ? 'SIGTERM' : signal));
  }
  // SIGKILL cannot be passed on, so the program watches a pipe that closes with this process. On Windows, Node.js
  // ends a child that is not detached.
  /** @type {import('node:child_process').SpawnOptions} */
  const options = windows
    ? { stdio: 'inherit' }
    : { stdio: ['inherit', 'inherit', 'inherit', 'pipe'], env: { ...process.env, TANDEM_LIFELINE: '1' }, detached: !inTerminal };
  try {
    program = spawn(binary, args, options);
  } catch (error) {
    cannotRun(binary, error);
  }
  program.on('error', (error) => cannotRun(binary, error));
  program.on('exit', (code, signal) => {
    if (signal) {
      process.removeAllListeners(signal).kill(process.pid, signal);
    }
    // Node.js survives some signals, such as SIGPIPE.
    process.exit(signal ? 128 + constants.signals[signal] : (code ?? 1));
  });
}

/** @returns {string} */
function findBinary() {
  /** @type {Manifest} */
  const own = require('./package.json');
  const target = `${process.platform}-${process.arch}`;
  const name = `${own.name}-${target}`;
  if (!(name in own.optionalDependencies)) {
    fail(`there is no package for ${target}. Build Tandem from a clone, with "go install ./cmd/tandem".`);
  }
  const advice =
    `Install ${own.name} again without --omit=optional, on this machine and with no node_modules or lock file from another. ` +
    `If you install from files, give npm ${name}-${own.version}.tgz as well.`;
  /** @type {string} */
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch {
    fail(`the package ${name}, which holds the program, is not installed.\n${advice}`);
  }
  /** @type {Manifest} */
  const found = require(manifest);
  if (found.version !== own.version) {
    fail(`${name} has the version ${found.version}, and ${own.name} needs ${own.version}.\n${advice}`);
  }
  return join(dirname(manifest), windows ? 'tandem.exe' : 'tandem');
}

/**
 * @param {string} binary
 * @param {unknown} error
 * @returns {never}
 */
function cannotRun(binary, error) {
  fail(`cannot run ${binary} (${String(error)}).\nInstall the package again, on a file system that lets programs run.`);
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`tandem: ${message}`);
  process.exit(1);
}
