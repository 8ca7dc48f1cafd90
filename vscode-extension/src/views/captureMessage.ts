// The log message of a capture point: "@capture order.id, order.items".

const KEYWORD = /^\s*@capture(\s+|$)/;
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}' };

/** The expressions of a capture point's log message, or undefined for any other message. */
export function capturesOf(logMessage: string | undefined): string[] | undefined {
  return logMessage !== undefined && KEYWORD.test(logMessage) ? scan(logMessage.replace(KEYWORD, '')).expressions : undefined;
}

export function captureMessage(expressions: readonly string[]): string {
  return `@capture ${[...new Set(expressions)].join(', ')}`;
}

/** Reads a list that a person typed or selected. The adapter checks the expressions themselves. */
export function parseList(text: string): { expressions: string[]; problem?: string } {
  const list = scan(text.replace(KEYWORD, '').replace(/\s*\n\s*/g, ' ').replace(/;\s*$/, ''));
  return list.expressions.length > 0 ? list : { expressions: [], problem: 'Name a value, such as order.id.' };
}

/** The dotted name that ends with the word at a column: `order.id` for a cursor in `id`. Methods are no values. */
export function nameAt(lineText: string, column: number): string {
  for (const { 0: path, index } of lineText.matchAll(/(?<![.\p{L}\p{N}_$])[\p{L}_$][\p{L}\p{N}_$]*(?:\.[\p{L}_$][\p{L}\p{N}_$]*)*/gu)) {
    if (index <= column && column <= index + path.length) {
      const dot = path.indexOf('.', column - index);
      const name = dot < 0 ? path : path.slice(0, dot);
      return lineText[index + name.length] === '(' ? name.slice(0, Math.max(0, name.lastIndexOf('.'))) : name;
    }
  }
  return '';
}

/** Splits at the commas outside brackets and quotes, as the adapter does. */
function scan(list: string): { expressions: string[]; problem?: string } {
  const parts: string[] = [];
  const open: string[] = [];
  let problem: string | undefined;
  let start = 0;
  for (const { 0: token, index } of list.matchAll(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|[()[\]{},;"'`]/g)) {
    const closer = CLOSERS[token];
    if (closer) {
      open.push(closer);
    } else if (token === ',' && open.length === 0) {
      parts.push(list.slice(start, index));
      start = index + 1;
    } else if (token === ';') {
      problem ??= 'Give expressions, not statements, and put commas between them.';
    } else if (/^["'`]$/.test(token)) {
      problem ??= `A ${token} is not closed.`;
    } else if (/^[)\]}]$/.test(token) && open.pop() !== token) {
      problem ??= `A ${token} closes nothing.`;
    }
  }
  problem ??= open.length > 0 ? `A ${open.at(-1) ?? ''} is missing.` : undefined;
  const expressions = [...parts, list.slice(start)].map((part) => part.trim()).filter((part) => part !== '');
  return problem ? { expressions, problem } : { expressions };
}
