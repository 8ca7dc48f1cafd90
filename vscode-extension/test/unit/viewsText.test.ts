import assert from 'node:assert/strict';
import { test } from 'node:test';

import type { Value } from '../../src/protocol';
import { captureMessage, capturesOf, nameAt, parseList } from '../../src/views/captureMessage';
import { clip, printable, renderValue, valueText } from '../../src/views/format';
import { costText, presenceText } from '../../src/views/labels';
import { codeBlock, withoutIcons, withoutLinks } from '../../src/views/plainText';

const primitive = (type: string, value: number | string | boolean): Value => ({ kind: 'primitive', type, value });
const text = (value: string): Value => ({ kind: 'string', type: 'java.lang.String', value });

test('values read as they do on the console', () => {
  const tags: Value = { kind: 'array', type: 'java.util.ArrayList', elements: [text('a')], totalElements: 4 };
  const cases: [Value, string][] = [
    [primitive('double', 1), '1.0'],
    [primitive('number', 1e300), '1e+300'],
    [primitive('double', -0), '-0.0'],
    [primitive('double', 'NaN'), 'NaN'],
    [primitive('long', '9007199254740993'), '9007199254740993'],
    [primitive('long', 2 ** 53), '≈9.00719925474099e+15'],
    [primitive('char', "'"), String.raw`'\''`],
    [text('a"\n\\n'), String.raw`"a\"\n\\n"`],
    [{ kind: 'string', type: 'java.math.BigDecimal', value: '1.50' }, '1.50'],
    [{ kind: 'toString', type: 'a.B', toStringValue: '<a.B@1f>', totalElements: 2, note: 'proxy' }, '<B@1f> size=2 (proxy)'],
    [{ kind: 'map', type: 'M', entries: [{ key: text('k'), value: { kind: 'null', type: '' } }], totalElements: 1 }, '{"k"=null}'],
    [{ kind: 'object', type: 'shop.Order', fields: { id: primitive('int', 7), tags } }, 'Order{id=7, tags=["a", … 3 more]}'],
  ];
  for (const [value, expected] of cases) {
    assert.equal(renderValue(value), expected);
  }
  assert.equal(renderValue(tags, 6), '["a",…');
  assert.equal(valueText({ expr: 'a.b', status: 'null_break', nullBreakAt: 'a' }), '<a is null>');
  assert.equal(valueText({ expr: 'a', status: 'error', error: 'x\ny' }), '<x\\ny>');
});

test('what would hide or reorder text is spelled out, and a cut splits no character', () => {
  assert.equal(printable('\u202e\u2066\u001b\u2028\ud800é😀'), '\\u202e\\u2066\\u001b\\u2028\\ud800é😀');
  assert.equal(clip('a😀b', 3), 'a…');
});

test('markup is disarmed for each part of the window', () => {
  assert.equal(withoutIcons('$(bug)'), '\\$(bug)');
  assert.equal(withoutLinks('[a](command:b)'), '[a] (command:b)');
  assert.equal(codeBlock(['```', 'a\n# b']), '\n````text\n```\na\\n# b\n````\n');
});

test('a capture message is split as the adapter splits it', () => {
  assert.deepEqual(capturesOf(' @capture a, f(b, c), m["x,\\""], \',\''), ['a', 'f(b, c)', 'm["x,\\""]', "','"]);
  assert.equal(capturesOf('@captured a'), undefined);
  assert.equal(capturesOf('total={total}'), undefined);
  assert.equal(captureMessage(['a', 'b', 'a']), '@capture a, b');
});

test('a list that would swallow its neighbours is refused', () => {
  assert.deepEqual(parseList('order\n   .id;'), { expressions: ['order .id'] });
  for (const bad of ['', ' , ', 'f(a', 'a)', '"a', 'a; b', '(a]']) {
    assert.ok(parseList(bad).problem, bad);
  }
});

test('the name at the cursor is suggested', () => {
  const line = 'x = order.customer.name + cart.total() + f().y;';
  assert.equal(nameAt(line, line.indexOf('tomer')), 'order.customer');
  assert.equal(nameAt(line, line.indexOf('total')), 'cart');
  assert.equal(nameAt(line, line.indexOf('f(')), '');
  assert.equal(nameAt(line, line.indexOf('y;')), '');
});

test('costs and people are put briefly', () => {
  assert.deepEqual([0.42, 85.2, 999.7, 2_500_000].map(costText), ['420 ns', '85 µs', '1.0 ms', '2.5 s']);
  const me = { id: 'c1', role: 'editor' } as const;
  assert.equal(presenceText({ id: 's', clientId: 'c1', clients: [me], agentAccess: 'full' }), 'only you');
  assert.equal(presenceText({ id: 's', clientId: 'c1', clients: [me, { id: 'c2', role: 'agent' }], agentAccess: 'off' }), 'you + agent (agents: off)');
});
