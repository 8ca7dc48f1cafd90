/** A number as it was written, and the nearest double. Longs and BigDecimals have more digits than a double. */
export interface Numeric {
  text: string;
  nearest: number;
}

const DECIMAL = /^[+-]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const NOT_FINITE = /^(NaN|[+-]?Infinity)$/;

/** It also reads Python's `inf` and `nan`, and JavaScript's `5n`. */
export function parseNumeric(written: string): Numeric | undefined {
  const text = written.replace(/^(-?)inf$/, '$1Infinity').replace(/^nan$/, 'NaN').replace(/^(-?\d+)n$/, '$1');
  return DECIMAL.test(text) || NOT_FINITE.test(text) ? { text, nearest: Number(text) } : undefined;
}

/** Exact, whatever the number of digits. NaN equals itself and is above everything else. */
export function compareNumeric(a: Numeric, b: Numeric): number {
  if (Number.isNaN(a.nearest) || Number.isNaN(b.nearest)) {
    return Number(Number.isNaN(a.nearest)) - Number(Number.isNaN(b.nearest));
  }
  if (a.nearest !== b.nearest) {
    return a.nearest < b.nearest ? -1 : 1;
  }
  if (a.text === b.text) {
    return 0;
  }
  const [x, y] = [scientific(a.text), scientific(b.text)];
  return order(x.sign, y.sign) || x.sign * (order(x.exponent, y.exponent) || order(x.digits, y.digits)) || 0;
}

/** How far `a` is above `b`. Integers are subtracted exactly, so neighbouring longs stay apart in a plot. */
export function difference(a: Numeric, b: Numeric): number {
  const needsDigits = Math.abs(a.nearest) > Number.MAX_SAFE_INTEGER && /^-?\d+$/.test(a.text) && /^-?\d+$/.test(b.text);
  return needsDigits ? Number(BigInt(a.text) - BigInt(b.text)) : a.nearest - b.nearest;
}

/** The number as sign × 0.digits × 10^exponent, in which form digits compare as text. */
function scientific(text: string): { sign: number; exponent: number; digits: string } {
  const sign = text.startsWith('-') ? -1 : 1;
  const match = DECIMAL.exec(text);
  if (!match) {
    return { sign, exponent: Infinity, digits: '' };
  }
  const [, whole = '', fraction = '', exponent = '0'] = match;
  const digits = (whole + fraction).replace(/^0+/, '');
  if (digits === '') {
    return { sign: 0, exponent: 0, digits };
  }
  return { sign, exponent: Number(exponent) + digits.length - fraction.length, digits: digits.replace(/0+$/, '') };
}

function order<T extends number | string>(a: T, b: T): number {
  return a < b ? -1 : Number(a > b);
}
