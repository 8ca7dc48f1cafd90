// Evaluates a parsed expression under a level. Wherever it gives a value, that value is JavaScript's own.

const levelGetters = 1;
const levelEval = 2;

/** How many operations and elements one expression may take below Eval. A debugger cannot interrupt a condition. */
const maxSteps = 1_000_000;

/** Ends an evaluation without a value. */
class Failure {
  /**
   * @param {'not_found' | 'null_break' | 'depth_limit' | 'error'} status
   * @param {string} message for a null_break, the segment
   */
  constructor(status, message) {
    this.status = status;
    this.message = message;
    /** A name is not in scope here. */
    this.unscoped = false;
    /** No such name exists at all. */
    this.undeclared = false;
  }
}

/** What `a?.b` gives to the rest of its chain. */
const shortCircuit = NativeSymbol();

/**
 * The value of one expression, or why it has none.
 * @typedef {{ value: unknown, failure: Failure | null, secret: boolean, secrets: string[], root: boolean, doubt: string }} Outcome
 */

class Evaluation {
  /**
   * @param {Reader} reader
   * @param {Slot[]} slots
   * @param {Reading} reading
   * @param {Hidden | null} hidden
   */
  constructor(reader, slots, reading, hidden) {
    this.reader = reader;
    this.slots = slots;
    this.reading = reading;
    this.hidden = hidden;
    this.steps = 0;
    /** Some of the program's code has run. */
    this.ranCode = false;
    /** A secret's name was used to reach a value. */
    this.secret = false;
    /** Why the outcome may be wrong. */
    this.doubt = '';
    /** @type {unknown[]} Objects whose secrets may be quoted in the result. */
    this.exposed = [];
    /** @type {Failure | null} Compared by identity, since looking at what the program throws could run its code. */
    this.failure = null;
  }

  /**
   * @param {Expression} expression
   * @returns {Outcome}
   */
  run(expression) {
    let value;
    let failure = null;
    try {
      value = this.whole(expression);
    } catch (thrown) {
      failure = this.failure && thrown === this.failure ? this.failure : new Failure('error', describeThrown(thrown));
    }
    const secrets = this.exposed.length ? secretsIn(this.exposed) : [];
    return { value, failure, secret: this.secret, secrets, root: expression.segments === 0, doubt: this.doubt };
  }

  /** @param {Expression} expression */
  whole({ tree, native, needs, names, segments }) {
    const { level, agentPaths, maxDepth } = this.reading;
    if (agentPaths && segments > maxDepth) {
      throw this.fail('depth_limit', `the path has ${segments} segments and maxDepth is ${maxDepth}; shorten it or raise maxDepth`);
    }
    if (tree && (native < 0 || level < levelEval)) return this.value(tree, []);
    this.require(levelEval, needs);
    each(names, (slot) => this.exposeName(slot));
    this.checkPresent(native);
    try {
      return this.reader(native);
    } catch (thrown) {
      const error = describeThrown(thrown);
      throw startsWith(error, 'ReferenceError: ') ? this.fail('not_found', slice(error, 'ReferenceError: '.length)) : thrown;
    }
  }

  /** @param {number} slot */
  exposeName(slot) {
    this.secret ||= this.slot(slot).secret;
    try {
      if (!this.slot(slot).absent && !isProgramsGlobalGetter(this.slot(slot).name)) this.expose(this.reader(slot));
    } catch {
      // The expression itself reports the name, if it gets that far.
    }
  }

  /** @param {unknown} value */
  expose(value) {
    if (isObject(value) && this.exposed.length < 32) push(this.exposed, value);
    else if (namesSecret(value)) this.secret = true;
  }

  /**
   * @param {Failure['status']} status
   * @param {string} message
   */
  fail(status, message) {
    return (this.failure = new Failure(status, message));
  }

  /**
   * Goes on only at a level that may run this much of the program's code.
   * @param {number} level
   * @param {string} what
   * @param {object} [code] the function that is to run, or else the object that has it
   */
  require(level, what, code) {
    const { level: have, whySafe } = this.reading;
    if (have < level) {
      const way = have < levelGetters ? whySafe || "none of the program's code may run here" : 'that needs allowEval';
      throw this.fail('not_found', `${what}, and ${way}; read the fields behind it instead`);
    }
    if (code) admit(this, code, what);
    this.ranCode = true;
  }

  /** @param {number} steps */
  spend(steps) {
    if ((this.steps += steps) > maxSteps) {
      throw this.fail('error', `the expression takes more than ${maxSteps} steps; read a part of the data`);
    }
  }

  /** @param {number} slot */
  slot(slot) {
    return /** @type {Slot} */ (this.slots[slot]);
  }

  /** @param {number} slot */
  checkPresent(slot) {
    const { absent } = this.slot(slot);
    if (!absent) return;
    const failure = this.fail('not_found', absent);
    failure.unscoped = true;
    throw failure;
  }

  /** @param {number} slot */
  name(slot) {
    const { name, hint, secret, known, droppable } = this.slot(slot);
    this.checkPresent(slot);
    if (this.reading.level < levelGetters && isProgramsGlobalGetter(name)) this.require(levelGetters, `${name} is a getter of the global object`);
    this.secret ||= secret;
    try {
      const value = this.reader(slot);
      if (value === undefined && droppable) this.doubt = doubtOf(name);
      return value;
    } catch (thrown) {
      const error = describeThrown(thrown);
      if (!startsWith(error, 'ReferenceError')) throw thrown;
      const undeclared = contains(error, 'not defined') || contains(error, 'find variable');
      const failure = this.fail('not_found', undeclared ? `${name} is not defined here${hint}` : `${name} is not initialised yet, or the engine has not kept its value`);
      failure.unscoped = true;
      failure.undeclared = undeclared && !known;
      throw failure;
    }
  }

  /**
   * @param {Tree} tree
   * @param {unknown[]} locals the parameters of the arrow functions around it
   * @returns {any}
   */
  value(tree, locals) {
    this.spend(1);
    const { op, text, n, of } = tree;
    /** @type {(index: number) => any} */
    const operand = (index) => this.value(/** @type {Tree} */ (of[index]), locals);
    switch (op) {
      case 'string':
        return text;
      case 'number':
        return toNumber(text);
      case 'bigint':
        return toBigInt(text);
      case 'boolean':
        return n === 1;
      case 'null':
        return null;
      case 'regexp':
        return new NativeRegExp(text, tree.segment);
      case 'name':
        return this.name(n);
      case 'local':
        return locals[n];
      case 'parameter':
        return this.reading.agentPaths && !this.slot(n).absent ? this.name(n) : operand(0);
      case 'get':
      case 'private':
        return this.member(tree, operand(0), locals);
      case 'call':
        return this.invoke(tree, locals);
      case 'chain': {
        const value = operand(0);
        return value === shortCircuit ? undefined : value;
      }
      case 'typeof':
        return this.typeOf(/** @type {Tree} */ (of[0]), locals);
      case 'unary':
        return unaryOperation(this, text, operand(0));
      case 'binary':
        return binaryOperation(this, text, operand(0), operand(1));
      case '&&':
        return operand(0) && operand(1);
      case '||':
        return operand(0) || operand(1);
      case '??':
        return operand(0) ?? operand(1);
      case '?':
        return operand(0) ? operand(1) : operand(2);
      case ',':
        return mapped(of, (_, i) => operand(i))[of.length - 1];
      case 'template': {
        let joined = '';
        each(of, (_, i) => (joined += `${this.coercible(operand(i))}`));
        this.spend(joined.length >> 6);
        return joined;
      }
      case 'array':
        return this.list(of, 0, locals);
      case 'object': {
        const object = {};
        for (let i = 0; i < of.length; i += 2) defineField(object, this.key(operand(i)), operand(i + 1));
        return object;
      }
      case 'arrow':
        return this.arrow(tree, locals);
    }
    throw this.fail('error', `the probe does not know the operation ${op}`);
  }

  /**
   * @param {Tree} tree
   * @param {unknown[]} locals
   */
  typeOf(tree, locals) {
    try {
      return typeof this.value(tree, locals);
    } catch (thrown) {
      if (tree.op === 'name' && thrown === this.failure && this.failure?.undeclared) return 'undefined';
      throw thrown;
    }
  }

  /**
   * Lets an operator convert a value. For an object, that calls its toString or valueOf.
   * @param {any} value
   */
  coercible(value) {
    if (isObject(value) && !isPlainDate(value)) {
      this.require(levelGetters, 'turning an object into a number or text calls its valueOf or toString', value);
      this.expose(value);
    }
    return value;
  }

  /**
   * @param {any} value
   * @returns {PropertyKey}
   */
  key(value) {
    return typeof value === 'symbol' || typeof value === 'number' ? value : `${this.coercible(value)}`;
  }

  /**
   * @param {Tree} tree
   * @param {unknown} owner
   * @param {unknown[]} locals
   */
  member(tree, owner, locals) {
    if (owner === shortCircuit) return owner;
    if (owner === null || owner === undefined) {
      if (tree.optional) return shortCircuit;
      throw this.fail('null_break', tree.segment);
    }
    if (tree.op === 'private') return this.privateMember(owner, tree.n);
    const written = /** @type {Tree} */ (tree.of[1]);
    const key = this.key(this.value(written, locals));
    if (written.op !== 'string' && namesSecret(key)) this.secret = true;
    return this.property(owner, key);
  }

  /**
   * @param {any} owner
   * @param {PropertyKey} key
   */
  property(owner, key) {
    if (isLazyStack(owner, key)) {
      this.require(levelGetters, "an error's stack is formatted by code that the program can replace", owner);
      return owner[key];
    }
    this.secret ||= holdsUnnamedSecret(owner, key);
    const found = lookUp(owner, key);
    if (found && !isHarmless(found, key)) {
      this.require(levelGetters, found === behindProxy ? `reading ${toText(key)} runs a trap of a Proxy` : `${toText(key)} is a getter`, found.get ?? owner);
      this.expose(owner);
    }
    return owner[key];
  }

  /**
   * @param {unknown} owner
   * @param {number} slot
   */
  privateMember(owner, slot) {
    const { name, absent } = this.slot(slot);
    if (!isObject(owner) || isProxy(owner)) throw this.fail('not_found', `the value has no ${name}`);
    const sources = typeof owner === 'function' ? [sourceOf(owner)] : lineageOf(owner).privateSources;
    if (some(sources, (source) => declaresGetter(source, name))) this.require(levelGetters, `${name} is a getter`, owner);
    try {
      if (!absent) return this.reader(slot, owner);
    } catch (thrown) {
      const error = describeThrown(thrown);
      if (!contains(error, name)) throw thrown;
    }
    // A debugger can tell the members of any class, but the expression must then be run again.
    const known = this.hidden && !this.ranCode ? this.hidden(owner) : undefined;
    const found = filtered(known ?? [], (one) => one.name === name && !one.absence);
    if (found.length) return found[found.length - 1]?.value;
    throw this.fail('not_found', known ? `the object has no field ${name}` : `${name} cannot be read here: the object lacks it, or this code is outside its class`);
  }

  /**
   * @param {Tree[]} trees
   * @param {number} start
   * @param {unknown[]} locals
   */
  list(trees, start, locals) {
    /** @type {unknown[]} */
    const values = [];
    each(trees, (tree, i) => {
      if (i < start) return;
      if (tree.op !== 'spread') push(values, this.value(tree, locals));
      else each(iterate(this, this.value(/** @type {Tree} */ (tree.of[0]), locals)), (item) => push(values, item));
    });
    return values;
  }

  /**
   * @param {Tree} tree
   * @param {unknown[]} locals
   */
  invoke(tree, locals) {
    const callee = /** @type {Tree} */ (tree.of[0]);
    const isMethod = callee.op === 'get' || callee.op === 'private';
    const receiver = isMethod ? this.value(/** @type {Tree} */ (callee.of[0]), locals) : undefined;
    const fn = isMethod ? this.member(callee, receiver, locals) : this.value(callee, locals);
    if (fn === shortCircuit || (tree.optional && (fn === null || fn === undefined))) return shortCircuit;
    if (typeof fn !== 'function') throw this.fail('not_found', `${tree.segment} is not a function`);
    return call(this, fn, receiver, this.list(tree.of, 1, locals), tree.segment, isMethod);
  }

  /**
   * @param {Tree} tree
   * @param {unknown[]} outer
   */
  arrow(tree, outer) {
    /** @type {(...args: unknown[]) => unknown} */
    const fn = (...args) => {
      const locals = mapped(outer, (value) => value);
      for (let i = 0; i < tree.n; i++) push(locals, i < args.length ? args[i] : undefined);
      return this.value(/** @type {Tree} */ (tree.of[0]), locals);
    };
    weakSet(ownArrows, fn, true);
    return fn;
  }
}

/** @type {(name: string) => string} */
const doubtOf = (name) => `V8 also gives undefined for ${name} if it has optimised it away`;

/** @type {(object: object, key: PropertyKey, value: unknown) => void} */
function defineField(object, key, value) {
  defineProperty(object, key, /** @type {PropertyDescriptor} */ ({ __proto__: null, value, writable: true, enumerable: true, configurable: true }));
}

/** @type {(source: string, name: string) => boolean} */
function declaresGetter(source, name) {
  for (let at = indexOf(source, name); at >= 0; at = indexOf(source, name, at + 1)) {
    let start = at;
    while (source[start - 1] <= ' ') start--;
    const next = slice(source, at + name.length, at + name.length + 1);
    if (slice(source, start - 3, start) === 'get' && (next === '(' || next <= ' ')) return true;
  }
  return false;
}

/** Node.js writes the getters of these globals in JavaScript. */
const nodeGlobals = ' process Buffer performance crypto navigator fetch atob btoa Blob File FormData Headers Request Response ' +
  'AbortController AbortSignal TextEncoder TextDecoder DOMException WebSocket ';

/** @type {(name: string) => boolean} */
function isProgramsGlobalGetter(name) {
  const found = describe(realm, name);
  return found !== undefined && !isHarmless(found, name) && !contains(nodeGlobals, ` ${name} `);
}

/** @type {(outcome: Outcome, reading: Reading, hidden: Hidden | null) => string} The members of a record.Result. */
function writeOutcome({ value, failure, secret, secrets, root, doubt }, reading, hidden) {
  if (!failure) return '"v":' + new Renderer(reading, secrets, hidden).render(member('', value), secret, root && reading.shallowRoots, doubt);
  const { status, message } = failure;
  if (status === 'null_break' && doubt) return `"s":"not_found","e":${quote(`${message} is null or undefined; ${doubt}`)}`;
  if (status === 'null_break') return `"s":"null_break","b":${quote(message)}`;
  return `"s":"${status}","e":${quote(message)},"c":${secret || some(secrets, (part) => contains(message, part))}`;
}

/**
 * Says why a condition has no value. Everyone sees that text, so a secret is left out here.
 * @type {(outcome: Outcome, secretNamed: boolean) => string}
 */
function conditionFailure({ failure, secret, secrets }, secretNamed) {
  if (!failure) return '';
  const { status, message } = failure;
  if (status === 'null_break') return `${message} is null or undefined; write ?. after it`;
  const colon = indexOf(message, ': ');
  const masked = status === 'error' && colon >= 0 && (secret || secretNamed || some(secrets, (part) => contains(message, part)));
  return masked ? slice(message, 0, colon) + ': <redacted>' : message;
}
