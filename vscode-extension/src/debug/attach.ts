// The picker of local processes.

import * as vscode from 'vscode';
import { listProcesses, type LocalProcess } from './cli';
import { notificationText, pickText, sessionName, shortName } from './text';
import { currentFolder, DEBUG_TYPE, reporting, trustedBinary } from './window';

/** What lets a debugger attach, by the label of the button that copies it. */
const OPTIONS: Record<string, string> = {
  'Copy JVM Option': '-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:5005',
  'Copy Python Option': '-m debugpy --listen 127.0.0.1:5678',
  'Copy Node.js Option': '--inspect=127.0.0.1:9229',
};

interface Item extends vscode.QuickPickItem {
  local?: LocalProcess;
}

export function registerAttach(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    // VS Code takes only a string from a ${command:…} variable, and cancels the start on undefined.
    vscode.commands.registerCommand('tandem.pickProcess', () => reporting(async () => (await pickProcess(context))?.pid.toString())),
    vscode.commands.registerCommand('tandem.attach', () =>
      reporting(async () => {
        const local = await pickProcess(context);
        if (local) {
          const name = sessionName(`${nameOf(local)} (${local.pid})`);
          await vscode.debug.startDebugging(currentFolder(), { type: DEBUG_TYPE, request: 'attach', name, processId: local.pid });
        }
      }),
    ),
  );
}

async function pickProcess(context: vscode.ExtensionContext): Promise<LocalProcess | undefined> {
  const processes = await listProcesses(await trustedBinary(context));
  if (processes.length === 0) {
    void explain(`No JVM, Python or Node.js process of yours is running. Start one with ${Object.values(OPTIONS).join(' or ')}`);
    return undefined;
  }
  const items = [
    ...group('Ready to attach', processes.filter((local) => local.attachable)),
    ...group('Cannot attach', processes.filter((local) => !local.attachable)),
  ];
  const local = (await vscode.window.showQuickPick(items, { placeHolder: 'Pick a process to attach to', matchOnDescription: true }))?.local;
  if (local && !local.attachable) {
    // The list cuts a long reason short.
    void explain(`Cannot attach to ${nameOf(local)}: ${local.reason}`);
    return undefined;
  }
  return local;
}

function group(label: string, processes: LocalProcess[]): Item[] {
  const items = processes.map((local) => ({
    local,
    label: `$(${local.attachable ? 'plug' : 'circle-slash'}) ${pickText(nameOf(local))}`,
    description: `${pickText(local.runtime)}, pid ${local.pid}${local.port ? `, port ${local.port}` : ''}`,
    detail: local.reason && pickText(local.reason),
  }));
  return items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
}

function nameOf(local: LocalProcess): string {
  return shortName(local.name || local.runtime);
}

async function explain(message: string): Promise<void> {
  const actions = Object.entries(OPTIONS).filter(([, option]) => message.includes(option)).map(([title, option]) => ({ title, option }));
  const chosen = await vscode.window.showWarningMessage(notificationText(message), ...actions);
  if (chosen) {
    await vscode.env.clipboard.writeText(chosen.option);
  }
}
