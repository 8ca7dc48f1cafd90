const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const test = require('node:test');

test('a child prints nothing of the debugger', () => {
  const { status, stderr } = spawnSync(process.execPath, [require.resolve('./work.js'), 'child'], { encoding: 'utf8' });
  assert.deepStrictEqual([status, stderr], [0, '']);
});
