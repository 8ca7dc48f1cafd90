import { createHash } from 'node:crypto';
import type { Capture, Frame, Hit, Value } from '../protocol';
import { CHARACTER_TYPE, membersLeftOut, printable, renderValue, simpleName, valueText } from '../views/format';
import { MAX_CELL_LENGTH, type Cell, type Row, type TreeNode } from './messages';

/** The line of a value whose members are listed under it. */
const MAX_PREVIEW_LENGTH = 100;

const BIG_NUMBER_TYPE = /^(java\.math\.)?Big(Decimal|Integer)$|^decimal\.Decimal$/;

export function toRow(hit: Hit): Row {
  const file = hit.source?.split('/').at(-1) ?? simpleName(hit.className);
  return {
    id: hit.hitId,
    ordinal: hit.hitOrdinal,
    timestampMs: hit.timestampMs,
    thread: printable(hit.threadName),
    run: hit.run,
    place: printable(hit.line > 0 ? `${file}:${hit.line}` : file),
    cells: hit.captures.map(toCell),
  };
}

function toCell(capture: Capture): Cell {
  const text = valueText(capture, MAX_CELL_LENGTH);
  // JSON alone would not tell -0.0 from 0.0.
  const digest = createHash('sha256').update(text).update(JSON.stringify(capture)).digest('base64').slice(0, 16);
  return { expression: printable(capture.expr), kind: kindOf(capture.value), text, digest };
}

function kindOf(value: Value | undefined): Cell['kind'] {
  switch (value?.kind) {
    case undefined:
      return 'error';
    case 'null':
      return 'null';
    case 'primitive':
      if (CHARACTER_TYPE.test(value.type)) {
        return 'string';
      }
      return typeof value.value === 'boolean' || ['symbol', 'complex'].includes(value.type) ? 'other' : 'number';
    case 'string':
      return BIG_NUMBER_TYPE.test(value.type) ? 'number' : 'string';
    default:
      return 'other';
  }
}

/** All that a hit holds: its values, and its message and stack if it has them. */
export function toTree(hit: Hit): TreeNode[] {
  const nodes = hit.captures.map((capture) =>
    capture.value ? valueNode(capture.expr, capture.value) : textNode(capture.expr, valueText(capture), 'error'),
  );
  if (hit.message) {
    nodes.push(textNode('Message', hit.message));
  }
  if (hit.stack?.length) {
    nodes.push({ ...textNode('Stack', ''), children: hit.stack.map((frame, depth) => textNode(String(depth), frameText(frame))) });
  }
  return nodes;
}

function valueNode(label: string, value: Value): TreeNode {
  const children = members(value);
  const leftOut = membersLeftOut(value);
  if (leftOut > 0) {
    children.push(textNode('…', `${leftOut} more, not captured`, 'null'));
  }
  return {
    label: printable(label),
    text: renderValue(value, children.length > 0 ? MAX_PREVIEW_LENGTH : Infinity),
    kind: kindOf(value),
    type: value.kind === 'null' ? '' : printable(value.type),
    children,
  };
}

function members(value: Value): TreeNode[] {
  switch (value.kind) {
    case 'array':
      return value.elements.map((element, index) => valueNode(`[${index}]`, element));
    case 'object':
      return Object.entries(value.fields).map(([name, field]) => valueNode(name, field));
    case 'map':
      return value.entries.map(({ key, value }, index) =>
        key.kind === 'array' || key.kind === 'map' || key.kind === 'object'
          ? { ...textNode(`[${index}]`, renderValue(key, MAX_PREVIEW_LENGTH)), children: [valueNode('key', key), valueNode('value', value)] }
          : valueNode(renderValue(key), value),
      );
    default:
      return [];
  }
}

function textNode(label: string, text: string, kind: Cell['kind'] = 'other'): TreeNode {
  return { label: printable(label), text: printable(text), kind, type: '', children: [] };
}

function frameText({ className, method, sourceFile, line }: Frame): string {
  return `${className}.${method}(${sourceFile ?? 'Unknown Source'}${line > 0 ? `:${line}` : ''})`;
}
