// Finding the secrets that reach a result by a route that its expression does not spell. The words are those of
// capture.NamesSecret, and a test holds the two together.

const secretAnywhere = ['password', 'passwd', 'passphrase', 'secret', 'credential', 'authorization', 'apikey',
  'accesskey', 'privatekey', 'signingkey', 'encryptionkey'];
const secretAtEnd = ['token', 'cookie', 'pwd', 'jwt'];

/** @type {(name: unknown) => boolean} */
function namesSecret(name) {
  if (typeof name !== 'string' || name.length > 200) return false;
  const text = lowerCase(name);
  let word = '';
  for (let i = 0; i <= text.length; i++) {
    const c = i < text.length ? text[i] : ' ';
    if (c === '_' || c === '-' || c === '$' || (c === '.' && slice(text, i + 1, i + 4) === 'key' && !isSecretWord(word))) continue;
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c > '\x7f') word += c;
    else if (isSecretWord(word)) return true;
    else word = '';
  }
  return false;
}

/** @type {(word: string) => boolean} */
function isSecretWord(word) {
  if (contains(word, 'secretary') || contains(word, 'secretari')) return false;
  let end = word.length;
  while (end > 0 && contains('0123456789', slice(word, end - 1, end))) end--;
  const singular = slice(word, 0, slice(word, end - 1, end) === 's' ? end - 1 : end);
  return some(secretAnywhere, (part) => contains(word, part)) || some(secretAtEnd, (part) => endsWith(singular, part));
}

/**
 * Collects the texts under a secret's name in some objects, to depth 3 and 500 values.
 * @type {(roots: unknown[]) => string[]}
 */
function secretsIn(roots) {
  const deepest = 3;
  const most = 500;
  /** @type {string[]} */
  const texts = [];
  const queue = mapped(roots, (value) => ({ value, depth: 0, secret: false }));
  each(queue, ({ value, depth, secret }) => {
    if (typeof value === 'string' && secret && value) push(texts, value);
    if (!isObject(value) || depth === deepest || queue.length >= most) return;
    /** @type {(key: unknown, member: unknown) => void} */
    const add = (key, member) => push(queue, { value: member, depth: depth + 1, secret: secret || namesSecret(key) || holdsUnnamedSecret(value, key) });
    try {
      const shape = shapeOf(value);
      const room = most - queue.length;
      if (shape === 'map') eachItem(value, shape, 0, room, (pair) => add(pair[0], pair[1]));
      else if (shape === 'array') for (let i = 0; i < min(sizeOf(value, shape), room); i++) add(i, ownValue(value, i));
      else if (shape === 'object') each(enumerableKeys(value), (key, i) => i < room && add(key, ownValue(value, key)));
    } catch {
      // What cannot be read here could not be read by the expression either.
    }
  });
  return texts;
}

/**
 * Node.js keeps an HTTP message's headers twice more, where no key names them: as a list of names and values in turn,
 * and as the text that it has sent. The first rule also covers a [name, value] pair.
 * A page has a password in its field, in that field's props, and in the events that type it.
 * @type {(owner: any, key: unknown) => boolean}
 */
function holdsUnnamedSecret(owner, key) {
  if (key === '_header') return true;
  if (key === 'value' || key === 'defaultValue') return peek(owner, 'type') === 'password';
  if (key === 'data' || key === 'key') return peek(peek(owner, 'target'), 'type') === 'password';
  if (typeof key !== 'number' || key % 2 !== 1 || !isObject(owner) || isProxy(owner) || !isArray(owner)) return false;
  const name = ownValue(owner, key - 1);
  return owner.length % 2 === 0 && typeof name === 'string' && !contains(name, ' ') && !contains(name, '=') && namesSecret(name);
}
