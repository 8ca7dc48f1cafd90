// What is read at a stop: rows of variables, and the handles that lead on from them.

/**
 * @typedef {object} Handle
 * @property {unknown} value
 * @property {string} path an expression that reads it, or empty
 * @property {boolean} secret
 * @property {Row[] | null} rows its members, where they are not those of the value
 * @property {PropertyKey | null} getter makes it stand for this property of the value, not yet read
 *
 * @typedef {object} Row
 * @property {Member} member
 * @property {string} path
 * @property {boolean} secret
 * @property {string} doubt
 * @property {number} ref set where it does not lead to the members of the value
 * @property {((value: unknown) => { value: unknown } | null) | null} store gives what is there afterwards, or null if it is refused
 *
 * @typedef {{ slots: Slot[], expressions: Expression[], paths: string[], reading: Reading }} Plan
 */

/** @type {Map<number, Handle>} */
let handles = new NativeMap();
/** Never starts again, so that a handle of an earlier stop leads nowhere. */
let handlesGiven = 0;

/** @type {(value: unknown, path?: string, secret?: boolean, rows?: Row[] | null, getter?: PropertyKey | null) => number} */
function hold(value, path = '', secret = false, rows = null, getter = null) {
  mapSet(handles, ++handlesGiven, { value, path, secret, rows, getter });
  return handlesGiven;
}

/** @type {(ref: number) => Handle} */
function handleOf(ref) {
  const handle = mapGet(handles, ref);
  if (!handle) throw new NativeError('that value belongs to a stop that is over');
  return handle;
}

/** The last request. It is answered again once the debugger has told what is hidden in the objects that it wants. */
const request = {
  answer: () => 'null',
  /** @type {Map<object, Member[] | undefined>} */
  told: new NativeMap(),
  /** @type {number[]} */
  wanted: [],
};
const maxWanted = 64;

/** @type {Hidden} */
function hiddenMembers(object) {
  const told = mapGet(request.told, object);
  const asked = mapSize(request.told);
  if (!told && asked < maxWanted && mapSize(mapSet(request.told, object, undefined)) > asked) push(request.wanted, hold(object));
  return told;
}

/** @type {(answer: () => string) => string} */
function begin(answer) {
  request.answer = answer;
  request.told = new NativeMap();
  return answerAgain();
}

function answerAgain() {
  request.wanted = [];
  return `{"answer":${request.answer()},"wanted":${jsonList(request.wanted, (ref) => toText(ref))}}`;
}

/** @type {(ref: number, names: { name: string, isGetter: boolean }[], ...values: unknown[]) => void} */
function tell(ref, names, ...values) {
  mapSet(request.told, handleOf(ref).value, mapped(names, ({ name, isGetter }, i) => ({ name, value: values[i], absence: isGetter ? notRun : null })));
}

function release() {
  handles = new NativeMap();
  stopped = [];
  begin(() => 'null');
}

/** @type {(value: unknown, path: string, secret: boolean) => string} */
function writeRef(value, path, secret) {
  if (!isObject(value)) return '';
  return `,"ref":${hold(value, path, secret)},"indexed":${max(0, sizeOf(value, shapeOf(value)))}`;
}

/** @type {(row: Row, reading: Reading) => string} */
function writeRow({ member: shown, path, secret, doubt, ref }, reading) {
  const tree = new Renderer(reading, [], hiddenMembers).render(shown, secret, false, doubt);
  const lead = ref ? `,"ref":${ref},"lazy":${shown.absence === notRun}` : writeRef(shown.value, path, secret || namesSecret(shown.name));
  return `{"q":${quote(shown.name)},"v":${tree},"path":${quote(path)}${lead}}`;
}

/** @type {(shown: Member, path: string, secret: boolean, store?: Row['store']) => Row} */
const row = (shown, path, secret, store = null) => ({ member: shown, path, secret, doubt: '', ref: 0, store });

/** @type {(outcome: Outcome, path: string, reading: Reading) => string} */
const writeEvaluation = (outcome, path, reading) =>
  '{' + writeOutcome(outcome, reading, hiddenMembers) + writeRef(outcome.value, path, outcome.secret || namesSecret(path)) + '}';

/** @type {(plan: Plan, reader: Reader) => string} */
function evaluateAll({ slots, expressions, paths, reading }, reader) {
  /** @type {(Outcome | null)[]} */
  const settled = mapped(expressions, () => null);
  return begin(() => jsonList(expressions, (expression, i) => {
    const evaluation = new Evaluation(reader, slots, reading, hiddenMembers);
    const outcome = settled[i] ?? evaluation.run(expression);
    if (evaluation.ranCode || !outcome.failure || !request.wanted.length) settled[i] = outcome;
    return writeEvaluation(outcome, /** @type {string} */ (paths[i]), reading);
  }));
}

/** @type {(plan: Plan, index: number, reader: Reader) => Outcome} */
const outcomeOf = ({ slots, expressions, reading }, index, reader) =>
  new Evaluation(reader, slots, reading, null).run(/** @type {Expression} */ (expressions[index]));

/** @type {(plan: Plan, reader: Reader) => string} */
function test({ slots, expressions, reading }, reader) {
  const { holds, failure } = judgeCondition(/** @type {Expression} */ (expressions[0]), reader, slots, reading);
  return `{"holds":${holds},"failure":${quote(failure)}}`;
}

/** @type {(...scopes: object[]) => string} */
const scopeNames = (...scopes) => jsonList(scopes, (scope) => jsonList(enumerableKeys(scope), (name) => quote(name)));

/**
 * Lists the slots before `locals` as rows, and the rest behind one more.
 * @type {(plan: Plan, locals: number, reader: Reader) => string}
 */
function variables({ slots, paths, reading }, locals, reader) {
  /** @type {Row[]} */
  const rows = [];
  /** @type {Row[]} */
  const outer = [];
  each(slots, ({ name, absent, droppable }, slot) => {
    /** @type {Member} */
    let shown = { name, value: undefined, absence: unreadable };
    try {
      if (!absent) shown = member(name, reader(slot));
    } catch {
      // It shows as unreadable.
    }
    const one = row(shown, /** @type {string} */ (paths[slot]), false);
    if (droppable && shown.value === undefined && !shown.absence) one.doubt = doubtOf(name);
    if (name !== 'this' || isReceiver(shown.value)) push(slot < locals ? rows : outer, one);
  });
  if (outer.length) {
    const absence = { kind: 'u', type: '', text: `<${outer.length} of outer scopes>` };
    push(rows, { member: { name: '[closure]', value: undefined, absence }, path: '', secret: false, doubt: '', ref: hold(undefined, '', false, outer), store: null });
  }
  return begin(() => jsonList(rows, (one) => writeRow(one, reading)));
}

/**
 * Lists what can follow `value.`, as [name, kind] pairs.
 * @type {(plan: Plan, prefix: string, reader: Reader) => string}
 */
function complete(plan, prefix, reader) {
  const { value } = plan.expressions.length ? outcomeOf(plan, 0, reader) : { value: realm };
  /** @type {string[]} */
  const found = [];
  const most = 2000;
  for (let owner = value === null || value === undefined ? null : toObject(value); owner && !isProxy(owner); owner = getPrototypeOf(owner)) {
    const holder = owner;
    each(namedKeys(holder), (key) => {
      if (typeof key !== 'string' || !startsWith(key, prefix) || !isIdentifier(key) || startsWith(key, '__') || found.length >= most) return;
      push(found, `[${quote(key)},"${typeof ownMember(holder, key).value === 'function' ? 'method' : 'field'}"]`);
    });
  }
  return jsonList(found, (pair) => pair);
}

/**
 * Describes an exception and its causes.
 * @type {(ref: number, reading: Reading) => string}
 */
function exceptionChain(ref, reading) {
  const longest = 16;
  const chain = [handleOf(ref).value];
  each(chain, (thrown) => {
    const cause = isObject(thrown) ? ownValue(thrown, 'cause') : undefined;
    if (cause !== undefined && chain.length < longest && !some(chain, (earlier) => earlier === cause)) push(chain, cause);
  });
  return jsonList(chain, (thrown) => {
    const classes = !isObject(thrown) ? [thrown === null ? 'null' : typeof thrown] : isProxy(thrown) ? ['Proxy'] : lineageOf(thrown).classes;
    const message = isObject(thrown) ? peek(thrown, 'message') : primitiveText(thrown);
    const shown = new Renderer(reading, [], null).render(member('', typeof message === 'string' ? message : null), false, false);
    return `{"classes":${jsonList(classes.length ? classes : ['Object'], (name) => quote(name))},"message":{"v":${shown}},"isObject":${isObject(thrown)}}`;
  });
}
