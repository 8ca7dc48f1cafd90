// Values as one line of plain text, in the form that the debug console uses.

import type { Capture, Value } from '../protocol';

// Controls, line separators, lone surrogates, and invisible format characters such as those that reorder text.
// The two joiners stay, since emoji and several scripts need them.
const UNPRINTABLE = /(?![\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

export const CHARACTER_TYPE = /^(char|(java\.lang\.)?Character)$/;
const FLOATING_TYPE = /^(double|float|(java\.lang\.)?(Double|Float))$/;
// Other values of the kind `string`, such as dates and decimals, are not the program's own text.
const TEXT_TYPE = /^(java\.lang\.)?(String|StringBuilder|StringBuffer)$|^(str|string)$/;
const NULL_WORDS = new Map([['NoneType', 'None'], ['undefined', 'undefined']]);

/** Spells out the characters that would break, hide or reorder a line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (found) => SHORT_ESCAPES[found] ?? found.split('').map(unicodeEscape).join(''));
}

function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Cuts text to at most maxLength UTF-16 units, the last of which is then an ellipsis. */
export function clip(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, Math.max(0, maxLength - 1)).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** A capture's value on one printable line, or why it has none. */
export function valueText(capture: Capture, maxLength = Infinity): string {
  if (capture.value) {
    return renderValue(capture.value, maxLength);
  }
  const why = capture.status === 'null_break' ? `${capture.nullBreakAt ?? 'a part'} is null` : (capture.error ?? capture.status);
  return clip(printable(`<${why}>`), maxLength);
}

/** A value on one printable line: `Order{id=7, tags=["a", "b", … 3 more]}`. */
export function renderValue(value: Value, maxLength = Infinity): string {
  let text = '';
  for (const piece of pieces(value)) {
    text += piece;
    if (text.length > maxLength) {
      break;
    }
  }
  return clip(printable(text), maxLength);
}

/** Whether a whole number was too large to have come through JSON.parse unchanged. */
export function isRounded(value: Value): boolean {
  return value.kind === 'primitive' && typeof value.value === 'number' && !FLOATING_TYPE.test(value.type) && value.type !== 'number'
    && Math.abs(value.value) > Number.MAX_SAFE_INTEGER;
}

/** How many of a value's members were not read. */
export function membersLeftOut(value: Value): number {
  const total = value.totalElements ?? 0;
  switch (value.kind) {
    case 'array':
      return Math.max(0, total - value.elements.length);
    case 'map':
      return Math.max(0, total - value.entries.length);
    case 'object':
      return Math.max(0, total - Object.keys(value.fields).length);
    default:
      return 0;
  }
}

export function simpleName(type: string): string {
  return type.slice(type.lastIndexOf('.') + 1);
}

function* pieces(value: Value): Generator<string> {
  switch (value.kind) {
    case 'null':
      yield NULL_WORDS.get(value.type) ?? 'null';
      break;
    case 'primitive':
      yield primitiveText(value);
      break;
    case 'string':
      yield TEXT_TYPE.test(value.type) ? quoted(value.value, '"') : value.value;
      break;
    case 'enum':
      yield value.value;
      break;
    case 'toString':
      yield value.toStringValue.replace(`<${value.type}@`, () => `<${simpleName(value.type)}@`);
      yield value.totalElements === undefined ? '' : ` size=${String(value.totalElements)}`;
      break;
    case 'array':
      yield* list('[', value.elements, pieces, membersLeftOut(value), ']');
      break;
    case 'map':
      yield* list('{', value.entries, (entry) => pair(pieces(entry.key), entry.value), membersLeftOut(value), '}');
      break;
    case 'object':
      yield simpleName(value.type);
      yield* list('{', Object.entries(value.fields), ([name, field]) => pair([name], field), membersLeftOut(value), '}');
      break;
  }
  if (value.note) {
    yield ` (${value.note})`;
  }
}

function* pair(name: Iterable<string>, value: Value): Generator<string> {
  yield* name;
  yield '=';
  yield* pieces(value);
}

function* list<T>(open: string, items: T[], show: (item: T) => Iterable<string>, leftOut: number, close: string): Generator<string> {
  yield open;
  let separator = '';
  for (const item of items) {
    yield separator;
    yield* show(item);
    separator = ', ';
  }
  yield leftOut > 0 ? `${separator}… ${String(leftOut)} more${close}` : close;
}

function primitiveText(primitive: Value & { kind: 'primitive' }): string {
  const { type, value } = primitive;
  if (typeof value === 'string') {
    return CHARACTER_TYPE.test(type) ? quoted(value, "'") : value;
  }
  if (type === 'bool') {
    return value ? 'True' : 'False';
  }
  if (isRounded(primitive)) {
    return `≈${Number(value).toExponential(14)}`;
  }
  const text = Object.is(value, -0) ? '-0' : String(value);
  return FLOATING_TYPE.test(type) && /^-?\d+$/.test(text) ? `${text}.0` : text;
}

function quoted(text: string, quote: string): string {
  return quote + text.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`) + quote;
}
