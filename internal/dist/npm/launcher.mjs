// Runs the tandem program of this platform's package, and stands in for it.
import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { dirname, join } from 'node:path';

/** @typedef {{ name: string, version: string, optionalDependencies: Record<string, string> }} Manifest */
/** @typedef {import('node:child_process').ChildProcess} ChildProcess */

const require = createRequire(import.meta.url);
const windows = process.platform === 'win32';

/** @type {NodeJS.Signals[]} */
const RELAYED = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGWINCH', 'SIGCONT'];

/**
 * Ends this process as the program ends.
 * @param {string[]} args
 * @returns {void}
 */
export function launch(args) {
  const binary = findBinary();
  // In a process group of its own, the program gets a terminal's Ctrl-C once, from here. A second would cut its
  // clean-up short. On Windows the console tells both processes, and Node.js ends a child that is not detached.
  /** @type {ChildProcess} */
  let program;
  if (windows) {
    process.on('SIGINT', () => undefined);
  } else {
    relaySignals((signal) => program.kill(signal));
  }
  const guard = windows ? undefined : startGuard();
  try {
    program = spawn(binary, args, { stdio: 'inherit', detached: !windows });
  } catch (error) {
    cannotRun(binary, error);
  }
  program.on('error', (error) => cannotRun(binary, error));
  if (program.pid !== undefined) {
    guard?.stdin?.write(`${program.pid}\n`);
  }
  program.on('exit', (code, signal) => {
    guard?.kill('SIGKILL');
    process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
    if (signal) {
      // Once the guard is reaped, die of the same signal. The exit code stands if Node.js ignores that one.
      process.once('beforeExit', () => process.removeAllListeners(signal).kill(process.pid, signal));
    }
  });
}

/**
 * @param {(signal: NodeJS.Signals) => void} send
 * @returns {void}
 */
function relaySignals(send) {
  for (const signal of RELAYED) {
    process.on(signal, () => send(signal));
  }
  // Ctrl-Z. A process outside the terminal's session ignores SIGTSTP.
  process.on('SIGTSTP', () => {
    send('SIGSTOP');
    process.kill(process.pid, 'SIGSTOP');
  });
}

/**
 * SIGKILL cannot be relayed. The guard reads the program's process id, and ends that process when its own input
 * closes, which is when this one is gone.
 * @returns {ChildProcess}
 */
function startGuard() {
  const script = 'read -r pid || exit; read -r _; kill -TERM "$pid"; kill -CONT "$pid"';
  const guard = spawn('/bin/sh', ['-c', script], { stdio: ['pipe', 'ignore', 'ignore'], detached: true, cwd: '/' });
  // Without a shell, the program still ends when its client closes standard input.
  guard.on('error', () => undefined);
  guard.stdin.on('error', () => undefined);
  return guard;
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
