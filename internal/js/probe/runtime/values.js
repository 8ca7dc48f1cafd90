// Bounded value trees, as the JSON of record.Value. Showing a value runs none of the program's code.

/** What one tree may hold of text, whatever its limits. */
const maxTreeText = 1 << 20;
const maxNameLength = 500;

const dateTime = uncurry(Date.prototype.getTime);
const dateText = uncurry(Date.prototype.toISOString);
const regExpSource = uncurryGetter(RegExp.prototype, 'source');
const regExpFlags = mapped(
  filtered(
    ['dhasIndices', 'gglobal', 'iignoreCase', 'mmultiline', 'sdotAll', 'uunicode', 'vunicodeSets', 'ysticky'],
    (flag) => hasOwn(RegExp.prototype, slice(flag, 1)),
  ),
  (flag) => ({ letter: slice(flag, 0, 1), isSet: uncurryGetter(RegExp.prototype, slice(flag, 1)) }),
);
const boxes = mapped([Number, String, Boolean, BigInt, Symbol], (box) => ({ name: box.name, open: uncurry(box.prototype.valueOf) }));

/**
 * Stands in the place of a value that was not read.
 * @typedef {{ kind: string, type: string, text: string }} Absence
 * @typedef {{ name: string, value: unknown, absence: Absence | null, secret?: boolean }} Member
 */

/** @type {Absence} */
const notRun = { kind: 'u', type: 'getter', text: '<getter: not run>' };
/** @type {Absence} */
const hole = { kind: 'n', type: '', text: '<empty>' };
/** @type {Absence} */
const unreadable = { kind: 'u', type: '', text: '<not initialised, or not kept by the engine>' };

/**
 * A host that cannot tell a Proxy may know a way to the object behind some.
 * @type {(value: unknown) => unknown}
 */
let unwrapped = (value) => value;

/** @type {(name: string, value: unknown) => Member} */
const member = (name, value) => ({ name, value, absence: null });

/** @type {(key: PropertyKey) => string} */
const nameOfKey = (key) =>
  typeof key === 'symbol' ? toText(key) : typeof key === 'number' ? '' : key.length > maxNameLength ? cut(key, maxNameLength) + '…' : key;

/** @type {(object: object, key: PropertyKey) => Member} */
function ownMember(object, key) {
  const name = nameOfKey(key);
  try {
    if (isLazyStack(object, key)) return { name, value: undefined, absence: notRun };
    const found = describe(object, key);
    // Only a Proxy has a property that nothing describes. The arrays of MobX do.
    if (!found && !lookUp(object, key) && key in object) return member(name, /** @type {any} */ (object)[key]);
    if (!found) return { name, value: undefined, absence: hole };
    if (isData(found)) return { name, value: found.value, absence: null, secret: typeof found.value === 'string' && holdsUnnamedSecret(object, key) };
    return { name, value: undefined, absence: found.get ? notRun : null };
  } catch {
    return { name, value: undefined, absence: unreadable };
  }
}

/** @type {(text: string, length: number) => string} */
function cut(text, length) {
  const splitsPair = (codeAt(text, length - 1) & 0xfc00) === 0xd800 && (codeAt(text, length) & 0xfc00) === 0xdc00;
  return slice(text, 0, splitsPair ? length - 1 : length);
}

/** @type {(value: unknown) => string} */
const primitiveText = (value) => (same(value, -0) ? '-0' : typeof value === 'bigint' ? value + 'n' : toText(value));

/**
 * Gives the text of an object that reads best as text, or null.
 * @type {(object: object, lineage: Lineage) => string | null}
 */
function textOfObject(object, { builtIn }) {
  if (builtIn.Date && hasBrand(dateTime, object)) return same(dateTime(object), NaN) ? 'Invalid Date' : dateText(object);
  if (builtIn.RegExp && hasBrand(regExpSource, object)) {
    let text = '/' + regExpSource(object) + '/';
    each(regExpFlags, (flag) => flag.isSet(object) && (text += flag.letter));
    return text;
  }
  if (builtIn.URL && typeof peek(object, 'href') === 'string') return toText(peek(object, 'href'));
  if (builtIn.Node && builtIn.EventTarget && typeof peek(object, 'nodeName') === 'string') {
    let text = '<' + lowerCase(peek(object, 'nodeName'));
    each(['id', 'className'], (key) => {
      const value = peek(object, key);
      if (typeof value === 'string' && value) text += (key === 'id' ? ' id=' : ' class=') + quote(cut(value, 80));
    });
    return text + '>';
  }
  return null;
}

/** @type {(fn: object) => string} */
const functionText = (fn) => (startsWith(sourceOf(fn), 'class') && hasOwn(fn, 'prototype') ? '[class ' : '[function ') + (functionName(fn) || '(anonymous)') + ']';

/**
 * Gives the members that only a debugger can see, or undefined while it has not told them.
 * @typedef {(object: object) => Member[] | undefined} Hidden
 */

/** @type {(object: object, shape: Shape) => string} */
function whatIsHidden(object, shape) {
  if (shape === 'proxy') return 'its traps are not run, and its target shows only at a stop';
  if (shape !== 'object') return '';
  const { builtIn, privateSources } = lineageOf(object);
  if (builtIn.Promise) return 'its state shows only at a stop';
  if (builtIn.WeakRef) return 'its target shows only at a stop';
  return privateSources.length ? 'its #private members show at a stop, or when an expression names them' : '';
}

/**
 * One value of a tree.
 * @typedef {object} Branch
 * @property {Member} member
 * @property {Branch | null} parent
 * @property {number} depth
 * @property {string} json its own members, without the braces
 * @property {Branch[]} children
 */

/** Spends the nodes level by level, as capture.Value.Within does, so that shallow members stay. */
class Renderer {
  /**
   * @param {Limits} limits
   * @param {string[]} secrets texts that make a string secret
   * @param {Hidden | null} hidden
   */
  constructor(limits, secrets, hidden) {
    this.limits = limits;
    this.secrets = secrets;
    this.hidden = hidden;
    this.maxDepth = limits.maxDepth;
    this.nodesLeft = limits.maxRenderNodes - 1;
    this.textLeft = maxTreeText;
    /** @type {Branch[]} */
    this.queue = [];
  }

  /**
   * @param {Member} root
   * @param {boolean} secret
   * @param {boolean} shallow a plain object shows only its direct fields
   * @param {string} doubt a note for the root
   */
  render(root, secret, shallow, doubt = '') {
    root.value = unwrapped(root.value);
    if (shallow && isObject(root.value) && shapeOf(root.value) === 'object') this.maxDepth = min(1, this.maxDepth);
    /** @type {Branch} */
    const top = { member: root, parent: null, depth: 0, json: '', children: [] };
    push(this.queue, top);
    each(this.queue, (branch) => {
      try {
        branch.json = this.read(branch);
        if (hasOwn(branch.member, 'secret') && branch.member.secret) branch.json += ',"c":true';
      } catch {
        branch.json = '"k":"u","v":"<unreadable>"';
        branch.children = [];
      }
    });
    if (doubt) top.json += ',"m":' + quote(doubt);
    if (secret) top.json += ',"c":true';
    return writeBranch(top);
  }

  /** @param {Branch} branch */
  read(branch) {
    branch.member.value = unwrapped(branch.member.value);
    const { value, absence } = branch.member;
    if (absence) return `"k":"${absence.kind}","t":"${absence.type}","v":${quote(absence.text)}`;
    if (!isObject(value)) return this.primitive(value, typeof value);
    const shape = shapeOf(value);
    const lineage = shape === 'proxy' ? noLineage : lineageOf(value);
    const type = shape === 'proxy' ? 'Proxy' : lineage.name;
    const id = `,"i":"${identityOf(value)}"`;
    if (shape === 'function') return `"k":"u","t":"Function","v":${quote(functionText(value))}${id}`;
    if (shape === 'object' && lineage.classes.length > 1) {
      const text = textOfObject(value, lineage);
      if (text !== null) return this.text(text, type) + id;
      const box = filtered(boxes, ({ name, open }) => lineage.builtIn[name] === true && hasBrand(open, value));
      if (box.length) return this.primitive(box[0]?.open(value), type) + id;
    }
    const head = `,"t":${quote(type)}${id}`;
    const size = sizeOf(value, shape);
    const unexpanded = '"k":"u"' + head + (size < 0 ? '' : `,"z":true,"n":${size}`);
    for (let outer = branch.parent; outer; outer = outer.parent) {
      if (outer.member.value === value) return unexpanded + ',"m":"cycle"';
    }
    if (size !== 0 && (branch.depth >= this.maxDepth || this.nodesLeft <= 0)) return unexpanded;
    return size < 0 ? this.object(branch, value, shape, lineage) + head : this.collection(branch, value, shape, size) + head;
  }

  /**
   * @param {unknown} value
   * @param {string} type
   */
  primitive(value, type) {
    if (value === null) return '"k":"n"';
    if (value === undefined) return '"k":"n","v":"undefined"';
    if (typeof value === 'string') return this.text(value, type) + ',"x":true';
    const text = primitiveText(value);
    const long = typeof value === 'symbol' ? text.length > this.limits.maxStrLen : text.length > max(this.textLeft, maxNameLength);
    if (long) return this.text(text, type);
    this.textLeft -= text.length;
    return `"k":"p","t":${quote(type)},"v":${quote(text)}`;
  }

  /**
   * @param {string} text
   * @param {string} type
   */
  text(text, type) {
    const room = max(0, min(this.limits.maxStrLen, this.textLeft));
    const shown = text.length > room ? cut(text, room) : text;
    this.textLeft -= shown.length;
    const secret = some(this.secrets, (part) => contains(text, part));
    return `"k":"s","t":${quote(type)},"v":${quote(shown)}${shown === text ? '' : ',"n":' + text.length}${secret ? ',"c":true' : ''}`;
  }

  /**
   * @param {Branch} parent
   * @param {Member} child
   */
  add(parent, child) {
    const branch = { member: child, parent, depth: parent.depth + 1, json: '', children: [] };
    this.nodesLeft--;
    this.textLeft -= child.name.length;
    push(parent.children, branch);
    push(this.queue, branch);
  }

  /**
   * @param {Branch} branch
   * @param {object} value
   * @param {Shape} shape
   * @param {number} size
   */
  collection(branch, value, shape, size) {
    const count = min(size, this.limits.maxCollSize, shape === 'map' ? this.nodesLeft >> 1 : this.nodesLeft);
    if (shape === 'map') {
      eachItem(value, shape, 0, count, (pair) => each(pair, (half) => this.add(branch, member('', half))));
      return `"k":"m","n":${size}`;
    }
    if (shape === 'set') eachItem(value, shape, 0, count, (item) => this.add(branch, member('', item)));
    else for (let i = 0; i < count; i++) this.add(branch, ownMember(value, i));
    // Bytes count as text, so that a key in a Buffer is masked as one in a string is.
    return `"k":"a","n":${size}${typedArrayName(value) === 'Uint8Array' ? ',"x":true' : ''}`;
  }

  /**
   * @param {Branch} branch
   * @param {object} value
   * @param {Shape} shape
   * @param {Lineage} lineage
   */
  object(branch, value, shape, lineage) {
    const concealed = whatIsHidden(value, shape);
    const hidden = concealed && this.hidden ? this.hidden(value) : undefined;
    const first = shape === 'proxy' ? [] : leadingMembers(value, lineage);
    each(hidden ?? [], (extra) => push(first, extra));
    const keys = shape === 'proxy' ? [] : shownKeys(value);
    const total = first.length + keys.length;
    const count = min(total, this.limits.maxFields, this.nodesLeft);
    for (let i = 0; i < count; i++) {
      this.add(branch, i < first.length ? /** @type {Member} */ (first[i]) : ownMember(value, /** @type {PropertyKey} */ (keys[i - first.length])));
    }
    const note = lineage.builtIn.WeakMap || lineage.builtIn.WeakSet ? 'its entries cannot be listed' : hidden ? '' : concealed;
    return `"k":"o","n":${total}${note && ',"m":' + quote(note)}`;
  }
}

const isEnumerable = uncurry(Object.prototype.propertyIsEnumerable);

/** @type {(object: object) => PropertyKey[]} */
function shownKeys(object) {
  /** @type {PropertyKey[]} */
  let keys;
  try {
    keys = enumerableKeys(object);
  } catch {
    return ownKeys(object); // a module's namespace, while one of its exports is not initialised
  }
  each(getOwnPropertySymbols(object), (key) => isEnumerable(object, key) && push(keys, key));
  return keys;
}

/**
 * Gives what matters of the engine's own objects, although it is not enumerable.
 * @type {(object: object, lineage: Lineage) => Member[]}
 */
function leadingMembers(object, { builtIn }) {
  /** @type {string[]} */
  let keys = [];
  if (builtIn.Error) keys = ['message', 'cause', 'errors'];
  else if (builtIn.ArrayBuffer || builtIn.SharedArrayBuffer || builtIn.DataView) keys = ['byteLength'];
  else if (builtIn.Event) keys = ['type', 'target'];
  const members = mapped(filtered(keys, (key) => !isEnumerable(object, key)), (key) => {
    const found = lookUp(object, key);
    return { name: key, value: peek(object, key), absence: found && !isHarmless(found, key) ? notRun : null };
  });
  return filtered(members, ({ value, absence }) => value !== undefined || absence !== null);
}

/** @type {(branch: Branch) => string} */
function writeBranch({ member: { name }, json, children, parent }) {
  return '{' + json + (parent && name ? ',"f":' + quote(name) : '') + (children.length ? ',"e":' + jsonList(children, writeBranch) : '') + '}';
}

/**
 * Says in one line what was thrown.
 * @type {(thrown: unknown) => string}
 */
function describeThrown(thrown) {
  if (!isObject(thrown)) return 'threw: ' + cut(primitiveText(thrown), maxNameLength);
  const message = peek(thrown, 'message');
  return (isProxy(thrown) ? 'Proxy' : lineageOf(thrown).name) + (typeof message === 'string' ? ': ' + cut(message, maxNameLength) : '');
}
