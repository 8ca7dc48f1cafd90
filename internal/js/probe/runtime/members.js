// The members of a value at a stop: paging through them, running a getter that is opened, and storing into one.

const { set: setProperty } = Reflect;

/** Listing the named properties of a longer array would list each of its indexes too. */
const maxListedArray = 10_000;

/** @type {(key: string) => boolean} */
const isIdentifier = (key) =>
  key !== '' && !contains('0123456789', slice(key, 0, 1)) &&
  !some(key, (c) => !((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c === '_' || c === '$'));

/** @type {(path: string, key: PropertyKey) => string} */
function pathTo(path, key) {
  if (!path || typeof key === 'symbol') return '';
  return typeof key === 'number' ? `${path}[${key}]` : isIdentifier(key) ? `${path}.${key}` : `${path}[${quote(key)}]`;
}

/** @type {(object: object) => PropertyKey[]} */
function namedKeys(object) {
  const shape = shapeOf(object);
  const isText = lineageOf(object).builtIn.String === true;
  if (shape !== 'array' && shape !== 'typed' && !isText) return ownKeys(object);
  if (toNumber(isText ? ownValue(object, 'length') : sizeOf(object, shape)) > maxListedArray) return shape === 'typed' ? [] : ['length'];
  return filtered(ownKeys(object), (key) => typeof key === 'symbol' || toText(toNumber(key) >>> 0) !== key);
}

/** @type {(handle: Handle, shown: Member, key: PropertyKey) => Row} */
function propertyRow({ value, path, secret }, shown, key) {
  const owner = /** @type {object} */ (value);
  const one = row(shown, pathTo(path, key), secret, (stored) =>
    setProperty(owner, key, stored) ? { value: /** @type {any} */ (owner)[key] } : null);
  if (shown.absence === notRun) one.ref = hold(owner, one.path, secret, null, key);
  return one;
}

/** @type {(handle: Handle, object: object, most: number) => Row[]} */
function namedRows(handle, object, most) {
  const { path, secret } = handle;
  const shape = shapeOf(object);
  const hidden = whatIsHidden(object, shape) ? (hiddenMembers(object) ?? []) : [];
  const rows = mapped(hidden, (shown) => row(shown, path && shown.name[0] === '#' ? `${path}.${shown.name}` : '', secret));
  if (shape === 'proxy') return rows;
  const keys = filtered(namedKeys(object), (key) => shape !== 'function' || isEnumerable(object, key) || key === 'name' || key === 'length');
  each(keys, (key, i) => i < most && push(rows, propertyRow(handle, ownMember(object, key), key)));
  if (keys.length > most) {
    push(rows, row({ name: '…', value: undefined, absence: { kind: 'u', type: '', text: `<${keys.length - most} more>` } }, '', false));
  }
  if (shape !== 'object') return rows;
  for (let owner = getPrototypeOf(object); owner && !isProxy(owner) && getPrototypeOf(owner); owner = getPrototypeOf(owner)) {
    const holder = owner;
    each(ownKeys(holder), (key) => {
      if (typeof key !== 'string' || ownMember(holder, key).absence !== notRun || some(rows, (one) => one.member.name === key)) return;
      push(rows, propertyRow(handle, { name: key, value: undefined, absence: notRun }, key));
    });
  }
  return rows;
}

/** @type {(handle: Handle, object: object, start: number, count: number) => Row[]} */
function indexedRows(handle, object, start, count) {
  const { path, secret } = handle;
  const shape = shapeOf(object);
  /** @type {Row[]} */
  const rows = [];
  if (shape === 'set') eachItem(object, shape, start, count, (item, i) => push(rows, row(member(`[${i}]`, item), path && `[...${path}][${i}]`, secret)));
  else if (shape === 'map') eachItem(object, shape, start, count, (pair, i) => push(rows, entryRow(handle, pair[0], pair[1], i)));
  else {
    for (let i = start; i < min(start + count, sizeOf(object, shape)); i++) {
      const shown = ownMember(object, i);
      shown.name = `[${i}]`;
      push(rows, propertyRow(handle, shown, i));
    }
  }
  return rows;
}

/** @type {(handle: Handle, key: unknown, value: unknown, index: number) => Row} */
function entryRow({ value: map, path, secret }, key, value, index) {
  if (isObject(key) || typeof key === 'symbol' || (typeof key === 'string' && key.length > maxNameLength)) {
    const halves = mapped([key, value], (half, i) => row(member(i ? 'value' : 'key', half), path && `[...${path}][${index}][${i}]`, secret));
    const entry = row(member(`#${index}`, { key, value }), '', secret);
    entry.ref = hold(undefined, '', secret, halves);
    return entry;
  }
  const written = typeof key === 'string' ? quote(key) : primitiveText(key);
  return row(member(`[${written}]`, value), path && `${path}.get(${written})`, secret || namesSecret(key), (stored) => mapSet(map, key, stored) && { value: stored });
}

/** @type {Map<string, Row>} The rows that have been listed, by handle and name. */
let listed = new NativeMap();

/**
 * @typedef {{ named: boolean, indexed: boolean, start: number, count: number }} Page
 * @type {(ref: number, page: Page, reading: Reading) => string}
 */
function members(ref, { named, indexed, start, count }, reading) {
  const handle = handleOf(ref);
  const object = /** @type {object} */ (handle.value);
  const fixed = handle.getter === null ? handle.rows : [getterRow(handle, handle.getter, reading)];
  return begin(() => {
    const rows = fixed ?? (indexed ? indexedRows(handle, object, start, count || reading.maxCollSize) : []);
    if (!fixed && named) each(namedRows(handle, object, reading.maxFields), (one) => push(rows, one));
    return jsonList(rows, (one) => {
      mapSet(listed, `${ref} ${one.member.name}`, one);
      return writeRow(one, reading);
    });
  });
}

/** @type {(handle: Handle, key: PropertyKey, reading: Reading) => Row} */
function getterRow({ value, path, secret }, key, reading) {
  const name = toText(key);
  const evaluation = new Evaluation(() => {}, [], reading, null);
  try {
    return row(member(name, evaluation.property(value, key)), path, secret);
  } catch (thrown) {
    const text = `<${evaluation.failure?.message ?? describeThrown(thrown)}>`;
    return row({ name, value: undefined, absence: { kind: 'u', type: '', text } }, path, secret);
  }
}

/**
 * Says how to store into a listed member: through a handle, or else by its path.
 * @type {(ref: number, name: string) => string}
 */
function findMember(ref, name) {
  /** @type {Row | undefined} */
  const found = mapGet(listed, `${ref} ${name}`);
  return `{"store":${found?.store ? hold(found.store) : 0},"path":${quote(found?.path ?? '')}}`;
}

/** @type {(plan: Plan, store: number, reader: Reader) => string} */
function storeMember(plan, store, reader) {
  const outcome = outcomeOf(plan, 0, reader);
  try {
    const stored = outcome.failure ? outcome : /** @type {Callable} */ (handleOf(store).value)(outcome.value);
    if (stored) outcome.value = stored.value;
    else outcome.failure = new Failure('error', 'it is read-only, or its object is frozen');
  } catch (thrown) {
    outcome.failure = new Failure('error', describeThrown(thrown));
  }
  return begin(() => `[${writeEvaluation(outcome, '', plan.reading)}]`);
}
