// What the runtime uses of the engine, taken at load so that later monkey patches do not reach it. The other files
// therefore call no methods of arrays or strings, and use no iterators, spread or destructuring of arrays. They use no
// regular expressions either, since a match changes RegExp.$1.

const realm = /** @type {Record<string, any>} */ (globalThis);
const { apply, ownKeys, getOwnPropertyDescriptor: describe, getPrototypeOf, setPrototypeOf, defineProperty } = Reflect;
const { is: same, keys: enumerableKeys, getOwnPropertySymbols } = Object;
const { isArray } = Array;
const { min, max } = Math;
const { stringify: quote } = JSON;
const { now: wallClock } = Date;
const { Map: NativeMap, WeakMap: NativeWeakMap, Error: NativeError, RegExp: NativeRegExp } = globalThis;
const { Object: toObject, String: toText, Number: toNumber, BigInt: toBigInt, Symbol: NativeSymbol } = globalThis;
const clock = realm.performance ? /** @type {() => number} */ (realm.performance.now.bind(realm.performance)) : wallClock;

/** @type {(method: Callable) => (self: any, ...args: any[]) => any} */
const uncurry = (method) => Function.prototype.call.bind(method);
/** @type {(owner: object, key: PropertyKey) => (self: any) => any} */
const uncurryGetter = (owner, key) => uncurry(/** @type {Callable} */ (describe(owner, key)?.get));

const hasOwn = uncurry(Object.prototype.hasOwnProperty);
const sourceOf = uncurry(Function.prototype.toString);
const slice = uncurry(String.prototype.slice);
const indexOf = uncurry(String.prototype.indexOf);
const endsWith = uncurry(String.prototype.endsWith);
const codeAt = uncurry(String.prototype.charCodeAt);
const lowerCase = uncurry(String.prototype.toLowerCase);
const mapGet = uncurry(Map.prototype.get);
const mapSet = uncurry(Map.prototype.set);
const mapDelete = uncurry(Map.prototype.delete);
const mapEach = uncurry(Map.prototype.forEach);
const mapSize = uncurryGetter(Map.prototype, 'size');
const mapEntries = uncurry(Map.prototype.entries);
const mapNext = uncurry(new Map().entries().next);
const setSize = uncurryGetter(Set.prototype, 'size');
const setValues = uncurry(Set.prototype.values);
const setNext = uncurry(new Set().values().next);
const weakGet = uncurry(WeakMap.prototype.get);
const weakSet = uncurry(WeakMap.prototype.set);
const typedArrayPrototype = /** @type {object} */ (getPrototypeOf(Uint8Array.prototype));
const typedArrayName = uncurryGetter(typedArrayPrototype, Symbol.toStringTag);
const typedArrayLength = uncurryGetter(typedArrayPrototype, 'length');

/**
 * Only a host can tell a Proxy. Without one, reading a Proxy runs its traps.
 * @type {(value: unknown) => boolean}
 */
let isProxy = () => false;

/** @type {(value: unknown) => value is object} */
const isObject = (value) => (typeof value === 'object' ? value !== null : typeof value === 'function');

/** @type {(text: string, part: string) => boolean} */
const contains = (text, part) => indexOf(text, part) >= 0;

/** @type {(text: string, start: string) => boolean} */
const startsWith = (text, start) => slice(text, 0, start.length) === start;

/** @type {<T>(list: T[], item: T) => void} */
const push = (list, item) => {
  list[list.length] = item;
};

/** @type {<T>(list: ArrayLike<T>, visit: (item: T, index: number) => void) => void} */
const each = (list, visit) => {
  for (let i = 0; i < list.length; i++) visit(/** @type {any} */ (list[i]), i);
};

/** @type {<T, U>(list: ArrayLike<T>, change: (item: T, index: number) => U) => U[]} */
const mapped = (list, change) => {
  /** @type {any[]} */
  const out = [];
  each(list, (item, i) => push(out, change(item, i)));
  return out;
};

/** @type {<T>(list: ArrayLike<T>, test: (item: T) => boolean) => boolean} */
const some = (list, test) => {
  for (let i = 0; i < list.length; i++) if (test(/** @type {any} */ (list[i]))) return true;
  return false;
};

/** @type {<T>(list: T[], test: (item: T) => boolean) => T[]} */
const filtered = (list, test) => {
  /** @type {typeof list} */
  const out = [];
  each(list, (item) => test(item) && push(out, item));
  return out;
};

/**
 * JSON is written by hand, since JSON.stringify would call a toJSON that the program has put on a prototype.
 * @type {<T>(list: ArrayLike<T>, write: (item: T, index: number) => string) => string}
 */
const jsonList = (list, write) => {
  let out = '[';
  each(list, (item, i) => (out += (i ? ',' : '') + write(item, i)));
  return out + ']';
};
