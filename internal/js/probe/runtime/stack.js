// The program's stack at a pass, as the JSON of record.Frame.

/** More than the frames of the probe and of a debugger's condition. */
const ownFrames = 12;

/**
 * Sets a property of Error while `run` runs. A setter of the program's is not called.
 * @type {<T>(key: string, value: unknown, run: () => T) => T}
 */
function withErrorSetting(key, value, run) {
  const before = describe(NativeError, key);
  defineProperty(NativeError, key, /** @type {PropertyDescriptor} */ ({ __proto__: null, value, writable: true, configurable: true }));
  try {
    return run();
  } finally {
    if (before && setPrototypeOf(before, null)) defineProperty(NativeError, key, before);
    else delete (/** @type {any} */ (NativeError)[key]);
  }
}

const captureStackTrace = /** @type {Callable | undefined} */ (ownValue(NativeError, 'captureStackTrace'));

/**
 * Gives V8's call sites below `entry`, or another engine's lines of text.
 * @type {(entry: Callable, count: number) => any[]}
 */
function callers(entry, count) {
  /** @type {(error: unknown, sites: unknown) => unknown} */
  const keepSites = (_, sites) => sites;
  const stack = withErrorSetting('stackTraceLimit', count + ownFrames, () =>
    withErrorSetting('prepareStackTrace', keepSites, () => {
      if (!captureStackTrace) return new NativeError().stack;
      const holder = /** @type {{ stack?: unknown }} */ ({ __proto__: null });
      captureStackTrace(holder, entry);
      return holder.stack;
    }));
  if (typeof stack === 'string') return linesBelow(stack, captureStackTrace ? '' : functionName(entry) + '@');
  if (!isArray(stack)) return [];
  // A debugger runs a condition as an eval on top of the frame.
  const skipped = stack.length && stack[0].isEval() && stack[0].getFunctionName() === 'eval' ? 1 : 0;
  let index = 0;
  return filtered(stack, () => index++ >= skipped);
}

/** @type {(stack: string, entry: string) => string[]} */
function linesBelow(stack, entry) {
  /** @type {string[]} */
  const lines = [];
  let below = entry === '';
  for (let start = 0, end; start < stack.length; start = end + 1) {
    end = indexOf(stack + '\n', '\n', start);
    const line = slice(stack, start, end);
    if (below && contains(line, '@')) push(lines, line);
    below ||= startsWith(line, entry);
  }
  return lines;
}

const lastIndexOf = uncurry(String.prototype.lastIndexOf);

/** @type {(frame: any) => string} */
function writeFrame(frame) {
  if (typeof frame !== 'string') {
    const owner = frame.isToplevel() || frame.isConstructor() ? '' : frame.getTypeName();
    return `{"file":${quote(frame.getScriptNameOrSourceURL() ?? '')},"class":${quote(owner ?? '')},"function":${quote(frame.getFunctionName() ?? '')},` +
      `"line":${frame.getLineNumber() ?? -1},"column":${frame.getColumnNumber() ?? 0}}`;
  }
  // Firefox and Safari write name@url:line:column.
  const at = indexOf(frame, '@');
  const column = lastIndexOf(frame, ':');
  const line = lastIndexOf(frame, ':', column - 1);
  return `{"file":${quote(slice(frame, at + 1, max(line, at + 1)))},"function":${quote(slice(frame, 0, at))},` +
    `"line":${toNumber(slice(frame, line + 1, column)) | 0 || -1},"column":${toNumber(slice(frame, column + 1)) | 0}}`;
}

/** @type {(entry: Callable, count: number) => string} */
function writeStack(entry, count) {
  let index = 0;
  return jsonList(filtered(callers(entry, count), () => index++ < count), writeFrame);
}

/**
 * Tells a condition whether its frame stands at another place than the breakpoint's, counted from 1. V8 evaluates the
 * conditions of a statement again when it throws.
 * @type {(line: number, column: number) => boolean}
 */
function elsewhere(line, column) {
  const frame = callers(elsewhere, 1)[0];
  return typeof frame === 'object' && (frame.getLineNumber() !== line || frame.getColumnNumber() !== column);
}
