// JavaScript's operators. The engine does the work, once it is clear that the level allows what that may run.

const dateConversions = mapped([Symbol.toPrimitive, 'valueOf', 'toString'], (key) => ({ key, method: ownValue(Date.prototype, key) }));
const defaultHasInstance = ownValue(Function.prototype, Symbol.hasInstance);

/** @type {(value: object) => boolean} */
const isPlainDate = (value) => !some(dateConversions, ({ key, method }) => peek(value, key) !== method);

/** Arithmetic on larger BigInts can take seconds. */
const largestBigInt = toBigInt(2) ** toBigInt(65536);

/** @type {(ev: Evaluation, op: string, x: any) => unknown} */
function unaryOperation(ev, op, x) {
  if (op === '!') return !x;
  if (op === 'void') return undefined;
  ev.coercible(x);
  return op === '-' ? -x : op === '+' ? +x : ~x;
}

/** @type {(ev: Evaluation, op: string, x: any, y: any) => unknown} */
function binaryOperation(ev, op, x, y) {
  if (op === '===') return x === y;
  if (op === '!==') return x !== y;
  if (op === 'instanceof') return isInstance(ev, x, y);
  if (op === 'in') return hasProperty(ev, y, x);
  if (op === '==' || op === '!=') {
    if (isObject(x) !== isObject(y) && (x ?? null) !== null && (y ?? null) !== null) ev.coercible(isObject(x) ? x : y);
    return (x == y) === (op === '=='); // eslint-disable-line eqeqeq -- the user's own operator
  }
  ev.coercible(x);
  ev.coercible(y);
  if (typeof x === 'bigint' && typeof y === 'bigint' && growsHuge(op, x, y)) ev.require(levelEval, 'arithmetic on a BigInt this large can hold the program for long');
  switch (op) {
    case '+':
      if (typeof x === 'string' && typeof y === 'string') ev.spend((x.length + y.length) >> 6);
      return x + y;
    case '-':
      return x - y;
    case '*':
      return x * y;
    case '/':
      return x / y;
    case '%':
      return x % y;
    case '**':
      return x ** y;
    case '<':
      return x < y;
    case '<=':
      return x <= y;
    case '>':
      return x > y;
    case '>=':
      return x >= y;
    case '<<':
      return x << y;
    case '>>':
      return x >> y;
    case '>>>':
      return x >>> y;
    case '&':
      return x & y;
    case '|':
      return x | y;
    case '^':
      return x ^ y;
  }
  throw ev.fail('error', `the probe does not know the operator ${op}`);
}

/** @type {(op: string, x: bigint, y: bigint) => boolean} */
function growsHuge(op, x, y) {
  if (op === '**') return y > 4096 || x > 2 ** 64 || x < -(2 ** 64);
  if (op === '<<' || op === '>>') return y > 65536 || y < -65536;
  return op === '*' && (x > largestBigInt || -x > largestBigInt || y > largestBigInt || -y > largestBigInt);
}

/** @type {(ev: Evaluation, owner: any, key: unknown) => boolean} */
function hasProperty(ev, owner, key) {
  if (!isObject(owner)) throw ev.fail('error', "TypeError: the right side of 'in' is not an object");
  const name = ev.key(key);
  if (!isLazyStack(owner, name) && lookUp(owner, name) === behindProxy) ev.require(levelGetters, "'in' runs a trap of a Proxy", owner);
  return name in owner;
}

/** @type {(ev: Evaluation, value: any, type: any) => boolean} */
function isInstance(ev, value, type) {
  // A bound function has no prototype, and asks its target.
  if (isObject(type) && (peek(type, NativeSymbol.hasInstance) !== defaultHasInstance || !ownValue(type, 'prototype'))) {
    ev.require(levelGetters, "this 'instanceof' calls the class's Symbol.hasInstance", type);
  }
  for (let link = value; isObject(link); link = getPrototypeOf(link)) {
    if (!isProxy(link)) continue;
    ev.require(levelGetters, "'instanceof' runs a trap of a Proxy", link);
    break;
  }
  return value instanceof type;
}
