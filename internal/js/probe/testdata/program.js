// The tests call these functions through the inspector. Whatever must not run unasked counts in `ran`.
'use strict';

globalThis.ran = 0;
const counted = (value) => (globalThis.ran++, value);
const traps = new Proxy({}, { get: (_, trap) => (...args) => counted(Reflect[trap](...args)) });
Object.defineProperty(globalThis, 'lazyGlobal', { get: () => counted(1) });
Error.prepareStackTrace = (error) => counted(`${error.name} somewhere`);

class Order {
  #pin = 1234;
  constructor(id) {
    this.id = id;
    this.customer = null;
  }
  get total() { return counted(42); }
  get #code() { return counted('c'); }
  getLabel() { return counted('order ' + this.id); }
  cancel() { return counted(this.#pin); }
  toString() { return counted('Order'); }
  static [Symbol.hasInstance]() { return counted(true); }
  pay(other) {
    return other.id; // @method
  }
}

class Config {
  host = 'db';
  password = 'hunter2';
  getUrl() { return `${this.host}:${this.password}`; }
  getPort() { throw new Error('bad port in ' + this.password); }
}

function values(apiKey, n = 7) {
  const s = 'héllo 😀', big = 2n ** 70n, nothing = undefined, none = null, negativeZero = -0, symbol = Symbol('tag');
  const list = [3, 1, 2], sparse = [1, , 3], items = [{ sku: 'tea', qty: 2 }, { sku: 'jam', qty: 1 }];
  const bytes = Buffer.from('ab'), floats = new Float64Array([0.5, NaN]), set = new Set(['a', 1]);
  const map = new Map([['tea', 3], [items[1], 'by object'], ['authorization', 'Bearer x']]);
  const date = new Date(0), pattern = /a+/gi, boxed = Object(5), order = new Order(9), config = new Config();
  const error = new RangeError('too far', { cause: new Error('why') });
  const loop = { name: 'loop' };
  loop.self = loop;
  const lazy = { plain: 1, get heavy() { return counted(2); } };
  const proxy = new Proxy({ a: 1 }, traps), heir = Object.create(proxy), done = Promise.resolve({ ok: true });
  const trapped = Object.defineProperty([1, 2], 1, { get: () => counted(2) });
  const bare = Object.assign(Object.create(null), { 'a b': 1 }), frozen = Object.freeze({ a: 1 });
  const headers = { host: 'h', cookie: 'crumb' }, key = 'cookie', long = 'x'.repeat(499) + '😀', lone = '\ud800';
  const message = { rawHeaders: ['Host', 'h', 'Cookie', 'crumb'], _header: 'Set-Cookie: crumb', typed: { data: 'c', target: { type: 'password', value: 'crumb' } } };
  const many = Array.from({ length: 250 }, (_, i) => i), deep = { a: { b: { c: { d: { e: { f: 1 } } } } } };
  let late = n; // @values
  return [late, n, s, big, nothing, none, negativeZero, symbol, list, sparse, items, bytes, floats, set, map, date, pattern, boxed,
    order, config, error, loop, lazy, proxy, heir, done, trapped, bare, frozen, headers, key, long, lone, many, deep, message, apiKey];
}

function count(times, text = '') {
  const order = { id: 1, items: [{ sku: 'tea', qty: 2 }] };
  let sum = 0;
  for (let i = 0; i < times; i++) {
    sum += i + order.id + text.length; // @count
  }
  return sum;
}

/** Replaces every method that the engine offers with one that counts, while the probe works. */
function patched(run) {
  const { defineProperty, getOwnPropertyDescriptor, getPrototypeOf, apply, ownKeys } = Reflect;
  const owners = [Object, Reflect, JSON, Math, Array, Date, Object.prototype, Function.prototype, Array.prototype, String.prototype, RegExp.prototype,
    Map.prototype, Set.prototype, WeakMap.prototype, Date.prototype, Number.prototype, getPrototypeOf([].values()), getPrototypeOf(new Map().keys())];
  const saved = owners.flatMap((owner) => ownKeys(owner).map((key) => ({ owner, key, was: getOwnPropertyDescriptor(owner, key) })))
    .filter(({ key, was }) => key !== 'constructor' && typeof was.value === 'function' && was.writable);
  for (let i = 0; i < saved.length; i++) {
    const { owner, key, was } = saved[i];
    defineProperty(owner, key, { value(...args) { return counted(apply(was.value, this, args)); } });
  }
  Object.prototype.toJSON = () => counted('patched');
  globalThis.ran = 0;
  run();
  const calls = globalThis.ran;
  delete Object.prototype.toJSON;
  for (let i = 0; i < saved.length; i++) defineProperty(saved[i].owner, saved[i].key, saved[i].was);
  return calls;
}

/** A list whose third node leads back to itself. */
class Ring {
  constructor(i) { this.next = i === 2 ? this : null; }
  get size() {
    let size = 0;
    for (let node = this; node; node = node.next) size++;
    return size;
  }
  get isEmpty() { return false; }
  get never() { return spin(); }
}
function spin() { for (;;); }

function rings(times) {
  for (let i = 0; i < times; i++) {
    const ring = new Ring(i);
    globalThis.ran += ring.next ? 1 : 0; // @rings
  }
}

function fail() {
  try {
    throw new TypeError('outer', { cause: new RangeError('inner', { cause: 'text' }) });
  } catch {
    return 'caught';
  }
}

Object.assign(globalThis, { Order, values, count, patched, rings, fail });
process.stdin.resume(); // it ends with the test
console.error('ready');
