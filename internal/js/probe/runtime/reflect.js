// Looking at the program's objects without running its code.

/**
 * What a prototype says of its objects.
 * @typedef {object} Lineage
 * @property {string} name
 * @property {string[]} classes its own and those that it extends
 * @property {Record<string, boolean>} builtIn those of them that are the engine's
 * @property {string[]} privateSources the text of those that may have #private members
 */

/** @type {WeakMap<object, Lineage>} */
const lineages = new NativeWeakMap();
/** @type {Lineage} */
const noLineage = { name: 'Object', classes: [], builtIn: /** @type {{}} */ ({ __proto__: null }), privateSources: [] };

/** @type {(descriptor: PropertyDescriptor) => boolean} */
const isData = (descriptor) => hasOwn(descriptor, 'value');

/** @type {(object: object, key: PropertyKey) => unknown} */
function ownValue(object, key) {
  const found = isProxy(object) ? undefined : describe(object, key);
  return found && isData(found) ? found.value : undefined;
}

/** @type {(fn: object) => string} */
function functionName(fn) {
  const name = ownValue(fn, 'name');
  return typeof name === 'string' ? slice(name, 0, 200) : '';
}

/** @type {(source: string) => boolean} */
const isNativeSource = (source) => source.length < 120 && contains(source, '[native code]');

/** @type {(object: object) => Lineage} */
function lineageOf(object) {
  const prototype = getPrototypeOf(object);
  if (!prototype || isProxy(prototype)) return noLineage;
  let lineage = weakGet(lineages, prototype);
  if (!lineage) weakSet(lineages, prototype, (lineage = trace(prototype)));
  return lineage;
}

/** @type {(first: object) => Lineage} */
function trace(first) {
  /** @type {Lineage} */
  const lineage = { name: '', classes: [], builtIn: /** @type {{}} */ ({ __proto__: null }), privateSources: [] };
  const longest = 100;
  /** @type {object | null} */
  let prototype = first;
  for (let i = 0; prototype && !isProxy(prototype) && i < longest; i++, prototype = getPrototypeOf(prototype)) {
    const maker = ownValue(prototype, 'constructor');
    if (typeof maker !== 'function') continue;
    const name = functionName(maker);
    const source = sourceOf(maker);
    if (name) push(lineage.classes, name);
    if (isNativeSource(source)) lineage.builtIn[name] = true;
    else if (some(['.#', 'get #', 'get#'], (part) => contains(source, part))) push(lineage.privateSources, source);
  }
  lineage.name = lineage.classes.length ? /** @type {string} */ (lineage.classes[0]) : 'Object';
  return lineage;
}

/** Stands for a property that only a Proxy's trap could tell. */
const behindProxy = /** @type {PropertyDescriptor} */ ({ __proto__: null });

/** @type {(value: unknown, key: PropertyKey) => PropertyDescriptor | undefined} */
function lookUp(value, key) {
  for (let owner = toObject(value); owner; owner = getPrototypeOf(owner)) {
    if (isProxy(owner)) return behindProxy;
    const found = describe(owner, key);
    if (found) return found;
  }
  return undefined;
}

/**
 * The engine's own getters, such as a Map's size and an element's id, run nothing of the program.
 * The exceptions read further properties, or call Error.prepareStackTrace.
 * @type {(descriptor: PropertyDescriptor, key: PropertyKey) => boolean}
 */
function isHarmless(descriptor, key) {
  if (descriptor === behindProxy) return false;
  if (isData(descriptor) || !descriptor.get) return true;
  if (typeof key !== 'string' || key === 'flags' || key === 'stack') return false;
  return functionName(descriptor.get) === 'get ' + key && isNativeSource(sourceOf(descriptor.get));
}

/**
 * V8 formats an error's stack when it is first looked at, with the program's prepareStackTrace and getters.
 * @type {(value: unknown, key: PropertyKey) => boolean}
 */
const isLazyStack = (value, key) =>
  key === 'stack' && isObject(value) && !isProxy(value) && lineageOf(value).builtIn.Error === true;

/**
 * Reads a property where that runs nothing, and otherwise gives undefined.
 * @type {(value: any, key: PropertyKey) => unknown}
 */
function peek(value, key) {
  try {
    const found = lookUp(value, key);
    return found && isHarmless(found, key) ? value[key] : undefined;
  } catch {
    return undefined;
  }
}

/** @type {(read: (self: unknown) => unknown, value: unknown) => boolean} */
function hasBrand(read, value) {
  try {
    read(value);
    return true;
  } catch {
    return false;
  }
}

/** @typedef {'proxy' | 'function' | 'array' | 'typed' | 'map' | 'set' | 'object'} Shape */

/** @type {(object: object) => Shape} */
function shapeOf(object) {
  if (isProxy(object)) return 'proxy';
  if (typeof object === 'function') return 'function';
  if (isArray(object)) return 'array';
  if (typedArrayName(object)) return 'typed';
  const { builtIn } = lineageOf(object);
  if (builtIn.Map && hasBrand(mapSize, object)) return 'map';
  return builtIn.Set && hasBrand(setSize, object) ? 'set' : 'object';
}

/**
 * Counts elements or entries, and gives -1 for what is no collection.
 * @type {(object: any, shape: Shape) => number}
 */
function sizeOf(object, shape) {
  if (shape === 'array') return object.length;
  if (shape === 'typed') return typedArrayLength(object);
  if (shape === 'map') return mapSize(object);
  return shape === 'set' ? setSize(object) : -1;
}

/**
 * Visits count members of a Map or Set from start. Those of a Map are pairs.
 * @type {(collection: object, shape: Shape, start: number, count: number, visit: (item: any, index: number) => void) => void}
 */
function eachItem(collection, shape, start, count, visit) {
  const cursor = shape === 'map' ? mapEntries(collection) : setValues(collection);
  const next = shape === 'map' ? mapNext : setNext;
  for (let i = 0; i < start + count; i++) {
    const step = next(cursor);
    if (step.done) return;
    if (i >= start) visit(step.value, i);
  }
}

/** @type {WeakMap<object, string>} */
const identities = new NativeWeakMap();
let identitiesGiven = 0;

/** @type {(object: object) => string} */
function identityOf(object) {
  let id = weakGet(identities, object);
  if (!id) weakSet(identities, object, (id = toText(++identitiesGiven)));
  return id;
}
