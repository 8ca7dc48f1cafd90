// Calls below the level Eval. The engine's functions that change nothing are allowed, known by identity, once their
// arguments are such that they cannot run the program's code.

/** How many elements a collection may have for a method to walk it. */
const maxWalked = 100_000;

/**
 * Makes a call, or gives `declined`.
 * @typedef {(ev: Evaluation, fn: Callable, receiver: any, args: any[]) => unknown} Rule
 */
const declined = NativeSymbol();

/** @type {Map<unknown, Rule>} */
const rules = new NativeMap();
/** @type {WeakMap<object, boolean>} The arrow functions of expressions. */
const ownArrows = new NativeWeakMap();

/** @type {(ev: Evaluation, fn: Callable, receiver: unknown, args: unknown[], name: string, isMethod: boolean) => unknown} */
function call(ev, fn, receiver, args, name, isMethod) {
  if (weakGet(ownArrows, fn)) return apply(fn, undefined, args);
  const rule = ev.reading.level < levelEval && mapGet(rules, fn);
  if (rule) {
    const result = rule(ev, fn, receiver, args);
    if (result !== declined) return result;
  }
  ev.require(isMethod && args.length === 0 && readsOnly(name) ? levelGetters : levelEval, `${name}() may run the program's code or change its data`, fn);
  ev.expose(receiver);
  each(args, (arg) => ev.expose(arg));
  return apply(fn, receiver, args);
}

/** @type {(name: string) => boolean} */
function readsOnly(name) {
  /** @type {(prefix: string) => boolean} */
  const isAccessor = (prefix) => {
    const next = slice(name, prefix.length, prefix.length + 1);
    return startsWith(name, prefix) && next >= 'A' && next <= 'Z';
  };
  return isAccessor('get') || isAccessor('is') || contains(' size length toString valueOf toJSON ', ` ${name} `);
}

/** @type {(owner: any, names: string, rule: Rule) => void} */
function allow(owner, names, rule) {
  each(names.split(' '), (name) => typeof owner[name] === 'function' && mapSet(rules, owner[name], rule));
}

/** @type {Rule} */
const anyArguments = (_, fn, receiver, args) => apply(fn, receiver, args);

/** @type {Rule} */
const primitiveArguments = (ev, fn, receiver, args) => {
  if (some(args, isObject)) return declined;
  each(args, (arg) => typeof arg === 'string' && ev.spend(arg.length >> 6));
  return apply(fn, receiver, args);
};

/** @type {Rule} */
const allPrimitive = (ev, fn, receiver, args) => {
  if (typeof receiver === 'string') ev.spend(receiver.length >> 6);
  return isObject(receiver) ? declined : primitiveArguments(ev, fn, receiver, args);
};

/**
 * Copies an array's elements, holes kept, into one whose methods can find nothing in a prototype.
 * @type {(ev: Evaluation, array: any) => unknown[] | null}
 */
function copyElements(ev, array) {
  const shape = isObject(array) ? shapeOf(array) : 'object';
  if (shape !== 'array' && shape !== 'typed') return null;
  const length = walkable(ev, sizeOf(array, shape));
  /** @type {unknown[]} */
  const copy = [];
  setPrototypeOf(copy, null);
  for (let i = 0; i < length; i++) {
    const found = lookUp(array, i);
    if (found && !isData(found)) return null;
    if (found) copy[i] = found.value;
  }
  copy.length = length;
  return copy;
}

/** @type {(ev: Evaluation, size: number) => number} */
function walkable(ev, size) {
  if (size > maxWalked) throw ev.fail('error', `the collection has ${size} elements, and an expression reads at most ${maxWalked}`);
  ev.spend(size);
  return size;
}

const iterators = mapped([Array.prototype, typedArrayPrototype, Map.prototype, Set.prototype], (owner) => ownValue(owner, Symbol.iterator));
const stringIterator = uncurry(String.prototype[Symbol.iterator]);
const stringNext = uncurry(''[Symbol.iterator]().next);
/** @type {WeakMap<object, () => unknown[]>} Lists what is left in the iterators that an expression has made. */
const ownIterators = new NativeWeakMap();

/** @type {(ev: Evaluation, next: (cursor: unknown) => IteratorResult<unknown>, cursor: unknown) => unknown[]} */
function drain(ev, next, cursor) {
  /** @type {unknown[]} */
  const items = [];
  for (let step = next(cursor); !step.done; step = next(cursor)) push(items, step.value);
  ev.spend(items.length);
  return items;
}

/** @type {(ev: Evaluation, value: any) => unknown[]} */
function iterate(ev, value) {
  if (typeof value === 'string' && walkable(ev, value.length) >= 0) return drain(ev, stringNext, stringIterator(value));
  const rest = weakGet(ownIterators, value);
  if (rest) return rest();
  if (isObject(value) && some(iterators, (method) => method === peek(value, NativeSymbol.iterator))) {
    const shape = shapeOf(value);
    ev.expose(value);
    if (shape === 'map' || shape === 'set') {
      /** @type {unknown[]} */
      const items = [];
      eachItem(value, shape, 0, walkable(ev, sizeOf(value, shape)), (item) => push(items, item));
      return items;
    }
    const copy = copyElements(ev, value);
    if (copy) return mapped(copy, (item) => item);
  }
  ev.require(levelEval, 'spreading this value calls its iterator');
  return [...value];
}

/**
 * Lists an object's enumerable keys, if none of them is a getter.
 * @type {(ev: Evaluation, object: unknown) => string[] | null}
 */
function dataKeys(ev, object) {
  if (!isObject(object) || isProxy(object)) return null;
  walkable(ev, max(0, sizeOf(object, shapeOf(object))));
  const keys = enumerableKeys(object);
  walkable(ev, keys.length);
  ev.expose(object);
  return some(keys, (key) => !isData(/** @type {PropertyDescriptor} */ (describe(object, key)))) ? null : keys;
}

/**
 * A match cannot be interrupted, so its worst case must be small: no repeated group, and few repeats for the text's length.
 * @type {(pattern: string, length: number) => boolean}
 */
function matchesQuickly(pattern, length) {
  let work = pattern[0] === '^' && !contains(pattern, '|') ? 1 : length + 1;
  let inClass = false;
  for (let i = 0; i < pattern.length; i++) {
    const c = pattern[i];
    if (c === '\\') i++;
    else if (inClass || c === '[') inClass = c !== ']';
    else if (c === ')' && i + 1 < pattern.length && contains('*+{', slice(pattern, i + 1, i + 2))) return false;
    else if (c === '*' || c === '+' || c === '{') work *= length + 1;
    else if (c === '?' || c === '|') work *= 2;
  }
  return work <= 1e8;
}

allow(String.prototype, 'at charAt charCodeAt codePointAt concat endsWith includes indexOf lastIndexOf localeCompare slice split ' +
  'startsWith substr substring toLowerCase toUpperCase trim trimEnd trimStart toString valueOf', allPrimitive);
allow(Number.prototype, 'toFixed toPrecision toString valueOf', allPrimitive);
allow(BigInt.prototype, 'toString valueOf', allPrimitive);
allow(Boolean.prototype, 'toString valueOf', allPrimitive);
allow(Symbol.prototype, 'toString', allPrimitive);
allow(Math, 'abs cbrt ceil cos exp floor hypot log log10 log2 max min pow round sign sin sqrt tan trunc', primitiveArguments);
allow(realm, 'BigInt isFinite isNaN parseFloat parseInt encodeURIComponent decodeURIComponent', primitiveArguments);
allow(realm, 'Number String', (ev, fn, _, args) => fn === toText && !args.length ? '' : apply(fn, undefined, mapped(args, (arg) => ev.coercible(arg))));
allow(realm, 'Boolean', anyArguments);
allow(Number, 'isFinite isInteger isNaN isSafeInteger', anyArguments);
allow(Array, 'isArray', anyArguments);
allow(Object, 'is', anyArguments);
allow(Date, 'now', anyArguments);
allow(Date.prototype, 'getTime getDate getDay getFullYear getHours getMilliseconds getMinutes getMonth getSeconds getTimezoneOffset ' +
  'getUTCDate getUTCDay getUTCFullYear getUTCHours getUTCMinutes getUTCMonth getUTCSeconds toISOString toString valueOf', anyArguments);
each([Map.prototype, Set.prototype, WeakMap.prototype, WeakSet.prototype], (owner) =>
  allow(owner, 'get has', (ev, fn, receiver, args) => {
    ev.secret ||= args.length > 0 && namesSecret(args[0]);
    return apply(fn, receiver, args);
  }));
each([Map.prototype, Set.prototype], (owner) =>
  allow(owner, 'keys values entries', (ev, fn, receiver) => {
    const isMap = owner === Map.prototype;
    const cursor = apply(fn, receiver, []);
    ev.expose(receiver);
    weakSet(ownIterators, cursor, () => walkable(ev, isMap ? mapSize(receiver) : setSize(receiver)) ? drain(ev, isMap ? mapNext : setNext, cursor) : []);
    return cursor;
  }));
allow(Array, 'from', (ev, _, __, args) => (args.length === 1 ? iterate(ev, args[0]) : declined));
allow(Object, 'keys', (ev, fn, _, args) => {
  if (!args.length || !isObject(args[0]) || isProxy(args[0])) return declined;
  walkable(ev, max(0, sizeOf(args[0], shapeOf(args[0]))));
  return fn(args[0]);
});
allow(Object, 'values entries', (ev, fn, _, args) => (args.length && dataKeys(ev, args[0]) ? fn(args[0]) : declined));
allow(Object, 'hasOwn', (_, fn, __, args) => (args.length < 2 || isProxy(args[0]) || isObject(args[1]) ? declined : fn(args[0], args[1])));
allow(Object.prototype, 'hasOwnProperty', (ev, fn, receiver, args) => (isProxy(receiver) ? declined : primitiveArguments(ev, fn, receiver, args)));
allow(JSON, 'stringify', primitiveArguments);
each([Array.prototype, typedArrayPrototype], (owner) =>
  allow(owner, 'at', (ev, _, receiver, args) => {
    const shape = isObject(receiver) ? shapeOf(receiver) : 'object';
    if ((shape !== 'array' && shape !== 'typed') || args.length !== 1 || typeof args[0] !== 'number' || args[0] % 1 !== 0) return declined;
    const length = sizeOf(receiver, shape);
    const index = args[0] < 0 ? length + args[0] : args[0];
    return index >= 0 && index < length ? ev.property(receiver, index) : undefined;
  }));
allow(typedArrayPrototype, 'includes indexOf lastIndexOf join', (ev, fn, receiver, args) =>
  walkable(ev, typedArrayLength(receiver)) >= 0 && primitiveArguments(ev, fn, receiver, args));
allow(Array.prototype, 'includes indexOf lastIndexOf', (ev, fn, receiver, args) => {
  const copy = args.length > 1 && isObject(args[1]) ? null : copyElements(ev, receiver);
  return copy ? apply(fn, copy, args) : declined;
});
allow(Array.prototype, 'slice', (ev, fn, receiver, args) => {
  const copy = copyElements(ev, receiver);
  ev.expose(receiver);
  return copy ? primitiveArguments(ev, fn, copy, args) : declined;
});
allow(Array.prototype, 'join', (ev, fn, receiver, args) => {
  const copy = copyElements(ev, receiver);
  if (!copy) return declined;
  ev.expose(receiver);
  const separator = args.length && typeof args[0] === 'string' ? args[0].length : 1;
  each(copy, (item) => ev.spend((separator + (typeof ev.coercible(item) === 'string' ? /** @type {string} */ (item).length : 0)) >> 6));
  return primitiveArguments(ev, fn, copy, args);
});
allow(Array.prototype, 'every filter find findIndex findLast findLastIndex map reduce some', (ev, fn, receiver, args) => {
  const copy = args.length && typeof args[0] === 'function' ? copyElements(ev, receiver) : null;
  if (!copy) return declined;
  /** @type {(...given: unknown[]) => unknown} */
  const callback = (...given) => call(ev, args[0], undefined, mapped(given, (arg) => (arg === copy ? receiver : arg)), 'the callback', false);
  return apply(fn, copy, args.length > 1 ? [callback, args[1]] : [callback]);
});
const regExpExec = RegExp.prototype.exec;
allow(RegExp.prototype, 'test', (ev, _, receiver, args) => {
  if (args.length !== 1 || isObject(args[0]) || peek(receiver, 'exec') !== regExpExec || typeof ownValue(receiver, 'lastIndex') !== 'number') return declined;
  const movesOn = some(regExpFlags, ({ letter, isSet }) => (letter === 'g' || letter === 'y') && isSet(receiver));
  const text = `${args[0]}`;
  if (movesOn || !matchesQuickly(regExpSource(receiver), text.length)) return declined;
  ev.spend(100 + (text.length >> 4));
  return apply(regExpExec, receiver, [text]) !== null;
});
