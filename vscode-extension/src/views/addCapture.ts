import * as vscode from 'vscode';

import { captureMessage, capturesOf, nameAt, parseList } from './captureMessage';
import { withoutLinks } from './plainText';

/** What the menu of a line number passes. The editor's own menu passes a bare Uri, and the palette nothing. */
export interface LineNumberTarget {
  uri?: vscode.Uri;
  lineNumber?: number;
}

/** Captures the selected expression, or asks what to capture on the line. */
export async function addCapture({ uri, lineNumber }: LineNumberTarget = {}): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const document = uri ? await vscode.workspace.openTextDocument(uri) : editor?.document;
  const selection = editor?.document === document ? editor?.selection : undefined;
  const line = lineNumber ? lineNumber - 1 : selection?.start.line;
  if (!document || line === undefined) {
    throw new Error('Open a source file, and put the cursor on the line to capture.');
  }

  const here = selection?.start.line === line ? selection : undefined;
  const selected = here ? parseList(document.getText(here)) : undefined;
  // A selection of the whole line, as a click on its number makes, names the line and no expression.
  const isExpression = here && selected && !selected.problem && !document.getText(here).trimEnd().endsWith(';') && here.end.character > 0;
  const suggestion = here?.isEmpty ? nameAt(document.lineAt(line).text, here.start.character) : '';
  const added = isExpression ? selected.expressions : await ask(line, suggestion, capturesOf(breakpointAt(document, line)?.logMessage));
  if (!added) {
    return;
  }

  const existing = breakpointAt(document, line);
  const kept = capturesOf(existing?.logMessage);
  if (existing && !kept && !(await mayReplace(existing, line))) {
    return;
  }
  const message = captureMessage([...(kept ?? []), ...added]);
  if (existing?.enabled && existing.logMessage === message) {
    vscode.window.setStatusBarMessage(`Line ${String(line + 1)} already captures that.`, 4000);
    return;
  }
  // The API cannot change a breakpoint in place.
  const location = existing?.location ?? new vscode.Location(document.uri, new vscode.Position(line, 0));
  vscode.debug.removeBreakpoints(existing ? [existing] : []);
  vscode.debug.addBreakpoints([new vscode.SourceBreakpoint(location, true, existing?.condition, existing?.hitCondition, message)]);
}

function breakpointAt(document: vscode.TextDocument, line: number): vscode.SourceBreakpoint | undefined {
  const onLine = vscode.debug.breakpoints
    .filter((breakpoint) => breakpoint instanceof vscode.SourceBreakpoint)
    .filter(({ location }) => location.uri.toString() === document.uri.toString() && location.range.start.line === line);
  return onLine.find((breakpoint) => capturesOf(breakpoint.logMessage)) ?? onLine[0];
}

async function ask(line: number, suggestion: string, present: string[] | undefined): Promise<string[] | undefined> {
  const answer = await vscode.window.showInputBox({
    title: `Capture at Line ${String(line + 1)}`,
    prompt: present ? withoutLinks(`What to record besides ${present.join(', ')}`) : 'What to record each time, just before the line runs',
    placeHolder: 'order.id, total',
    value: present?.includes(suggestion) ? '' : suggestion,
    validateInput: (text) => parseList(text).problem,
  });
  return answer === undefined ? undefined : parseList(answer).expressions;
}

async function mayReplace(existing: vscode.SourceBreakpoint, line: number): Promise<boolean> {
  const [kind, loss] = existing.logMessage ? ['logpoint', 'Its message will be lost.'] : ['breakpoint', 'The program will no longer stop there.'];
  const detail = existing.condition || existing.hitCondition ? `${loss} Its condition is kept.` : loss;
  const question = `Replace the ${kind} on line ${String(line + 1)} with a capture point?`;
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Replace')) !== undefined;
}
