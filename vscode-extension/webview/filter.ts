import { compareNumeric, parseNumeric } from './numbers';
import { bareText, compareText, type Value } from './values';

export type Test = (value: Value | undefined) => boolean;

export const FILTER_HELP = 'Text to look for, or: 42, > 100, <= 0.5, != 3, = "exact", null, != null, error, NaN. Join with &&.';

const ORDERINGS = new Map<string, (order: number) => boolean>([
  ['<', (order) => order < 0],
  ['<=', (order) => order <= 0],
  ['>', (order) => order > 0],
  ['>=', (order) => order >= 0],
]);

/** Reads a column's filter. It gives undefined for one that is not finished, such as `>`. */
export function parseFilter(filter: string): Test | undefined {
  const tests = splitTerms(filter).map(parseTerm);
  return tests.every((test) => test !== undefined) ? (value) => tests.every((test) => test(value)) : undefined;
}

/** Splits at each && that is outside quotes. */
function splitTerms(filter: string): string[] {
  const terms: string[] = [];
  let start = 0;
  for (const match of filter.matchAll(/"(?:\\.|[^"\\])*"|&&/g)) {
    if (match[0] === '&&') {
      terms.push(filter.slice(start, match.index));
      start = match.index + match[0].length;
    }
  }
  return [...terms, filter.slice(start)];
}

function parseTerm(term: string): Test | undefined {
  const [, operator = '', operand = ''] = /^([<>!=]=|[<>=])?\s*(.*)$/s.exec(term.trim()) ?? [];
  if (operand === '') {
    return undefined;
  }
  const accepts = ORDERINGS.get(operator);
  if (accepts) {
    return ordered(operand, accepts);
  }
  const equal = equals(operand);
  if (operator !== '') {
    return operator === '!=' ? (value) => !equal(value) : equal;
  }
  if (operand === 'null' || operand === 'error') {
    return equal;
  }
  const isNumber = parseNumeric(operand) !== undefined;
  const part = operand.toLowerCase();
  return (value) => (isNumber && value?.numeric ? equal(value) : value?.lowerCase.includes(part) === true);
}

function equals(operand: string): Test {
  if (operand === 'null' || operand === 'error') {
    return (value) => value?.kind === operand;
  }
  if (operand === 'None' || operand === 'undefined') {
    return (value) => value?.text === operand;
  }
  const number = parseNumeric(operand);
  const text = unquoted(operand);
  return (value) => {
    if (value?.numeric) {
      return number !== undefined && compareNumeric(value.numeric, number) === 0;
    }
    return isText(value) && (bareText(value) === text || value.text === operand);
  };
}

/** A number is compared with numbers and text with text. As in Java, NaN is neither above nor below anything. */
function ordered(operand: string, accepts: (order: number) => boolean): Test {
  const number = parseNumeric(operand);
  if (!number) {
    const text = unquoted(operand);
    return (value) => isText(value) && accepts(compareText(bareText(value), text));
  }
  return (value) =>
    value?.numeric !== undefined &&
    !Number.isNaN(value.numeric.nearest) &&
    !Number.isNaN(number.nearest) &&
    accepts(compareNumeric(value.numeric, number));
}

function isText(value: Value | undefined): value is Value {
  return value?.kind === 'string' || value?.kind === 'other';
}

function unquoted(operand: string): string {
  return operand.replace(/^"(.*)"$/s, '$1');
}
