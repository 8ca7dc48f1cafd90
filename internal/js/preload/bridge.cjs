// A thread that carries the DevTools protocol between the main thread and Tandem, a message on each line. So the
// process opens no port, and Node.js prints nothing about a debugger.
'use strict';

const { Session } = require('node:inspector');
const { connect } = require('node:net');
const { createInterface } = require('node:readline');
const { parentPort, workerData } = require('node:worker_threads');

/** @type {{port: number, token: string, answer: string, main: string, conditionURL: string, stage: Int32Array}} */
const { port, token, answer, main, conditionURL, stage } = workerData;
const HOLDING = 1, RUNNING = 2, OVER = 3;

/** @param {number} next */
function reach(next) {
  Atomics.store(stage, 0, Math.max(next, Atomics.load(stage, 0)));
  Atomics.notify(stage, 0);
}

const session = new Session();
/** @type {Set<string>} Their sessions would outlast this one, and a worker that is paused would stay so. */
const workers = new Set();

/** The thread then idles until the process stops it. Node.js can abort if it exits while the main thread ends the session. */
function finish() {
  for (const sessionId of workers) session.post('NodeWorker.detach', { sessionId });
  workers.clear();
  session.disconnect(); // which also ends a pause
  reach(OVER);
}

process.on('uncaughtException', () => socket.destroy());
reach(HOLDING);

const socket = connect({ host: '127.0.0.1', port, noDelay: true });
socket.on('close', finish);
socket.write(token);

/** @param {object} message */
function send(message) {
  if (socket.writable) socket.write(JSON.stringify(message) + '\n');
}

send({ pid: process.pid, main, version: process.version });
parentPort?.on('message', () => send({ method: 'NodeRuntime.waitingForDisconnect' }));

session.on('inspectorNotification', (message) => {
  const { url, sourceMapURL, sessionId = '' } = /** @type {Record<string, string | undefined>} */ (message.params ?? {});
  if (message.method === 'NodeWorker.attachedToWorker') workers.add(sessionId);
  if (message.method === 'NodeWorker.detachedFromWorker') workers.delete(sessionId);
  // V8 compiles a breakpoint's condition at each pass, and tells of it. An eval without a name is of no use either.
  if (message.method === 'Debugger.scriptParsed' && (url === conditionURL || (!url && !sourceMapURL))) return;
  send(message.method === 'Runtime.consoleAPICalled' ? { method: message.method } : message);
});

const lines = createInterface({ input: socket }).on('error', () => socket.destroy());
lines.once('line', (proof) => {
  if (proof !== answer) return void socket.destroy(); // another program has the port by now
  session.connectToMainThread();
  lines.on('line', forward);
});

/** @param {string} line */
function forward(line) {
  const { id, method, params } = JSON.parse(line);
  session.post(method, params, (error, result) => {
    send(error ? { id, error: { message: error.message.replace(/^Inspector error -?\d+: /, '') } } : { id, result });
    if (method === 'Runtime.runIfWaitingForDebugger') reach(RUNNING);
  });
}
