const { once } = require('node:events');
const test = require('node:test');
const { Worker } = require('node:worker_threads');

test('a worker ends', () => once(new Worker(require.resolve('./work.js'), { argv: ['worker'] }), 'exit'));
