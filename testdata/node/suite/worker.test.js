const { once } = require('node:events');
const test = require('node:test');
const { Worker } = require('node:worker_threads');

test('a worker ends', () => once(new Worker(require.resolve('./work.js'), { argv: ['worker'] }), 'exit'));

test('a worker that is left does not keep the process', async () => {
  const worker = new Worker('setInterval(() => {}, 1e6)', { eval: true });
  await once(worker, 'online');
  worker.unref();
  new Worker('', { eval: true }).unref();
});
