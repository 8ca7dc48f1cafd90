// The debug type: its configurations, and how its adapter starts.

import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { launchCurrentFile } from './currentFile';
import { SCRIPT_NAME } from './script';
import { currentFolder, DEBUG_TYPE, reporting, trustedBinary } from './window';

const CURRENT_FILE = { type: DEBUG_TYPE, request: 'launch', name: 'Current file', mainClass: '${file}' };
const CURRENT_SCRIPT = { type: DEBUG_TYPE, request: 'launch', name: 'Current file', program: '${file}' };
const CONFIGURATIONS: vscode.DebugConfiguration[] = [
  CURRENT_FILE,
  { type: DEBUG_TYPE, request: 'attach', name: 'Attach to a process', processId: '${command:pickProcess}' },
  { type: DEBUG_TYPE, request: 'attach', name: 'Join session', session: 'auto' },
];

/** Holds the adapter's folder where that is not the one that VS Code gives the session. The adapter ignores it. */
const ADAPTER_DIR = '__adapterDir';

export function registerAdapter(context: vscode.ExtensionContext): void {
  const provideDebugConfigurations = (): vscode.DebugConfiguration[] => CONFIGURATIONS;
  context.subscriptions.push(
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, {
      provideDebugConfigurations: () =>
        SCRIPT_NAME.test(vscode.window.activeTextEditor?.document.fileName ?? '') ? [CURRENT_SCRIPT, ...CONFIGURATIONS.slice(1)] : CONFIGURATIONS,
      resolveDebugConfiguration: (_folder, given) =>
        reporting(async () => {
          await trustedBinary(context); // Here a failure can offer its remedy, before any question or build.
          return resolve(given);
        }),
    }),
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, { provideDebugConfigurations }, vscode.DebugConfigurationProviderTriggerKind.Dynamic),
    // package.json leaves Python out of the debugger's languages: VS Code would stop giving F5 straight to the usual one.
    vscode.commands.registerCommand('tandem.debugFile', () =>
      vscode.debug.startDebugging(currentFolder(), { ...CURRENT_FILE }),
    ),
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
      createDebugAdapterDescriptor: async (session) =>
        new vscode.DebugAdapterExecutable(await trustedBinary(context), ['dap'], { cwd: adapterDir(session) }),
    }),
  );
}

async function resolve(given: vscode.DebugConfiguration): Promise<vscode.DebugConfiguration | undefined> {
  // Without a launch.json, VS Code passes a configuration with no request.
  const isEmpty = !given.request && !given.name;
  const configuration: vscode.DebugConfiguration = isEmpty ? { ...given, ...CURRENT_FILE } : given;
  const { mainClass, ...rest } = configuration;
  const saysMore = ['classPaths', 'modulePaths', 'jar', 'program', 'module', 'command'].some((name) => name in rest);
  if (configuration.request !== 'launch' || mainClass !== CURRENT_FILE.mainClass || saysMore) {
    return configuration;
  }
  const launch = await launchCurrentFile();
  if (!launch) {
    return undefined;
  }
  const { attributes, dir } = launch;
  const name = isEmpty ? launch.name : rest.name;
  if (!('args' in attributes) || rest.args === undefined) {
    return { ...rest, ...attributes, name, [ADAPTER_DIR]: dir };
  }
  // The test runner gets the file, and then the configuration's own arguments. The adapter splits a string.
  const own: unknown = rest.args;
  const args = typeof own === 'string' ? [...attributes.args.map((arg) => JSON.stringify(arg)), own].join(' ') : [attributes.args, own].flat();
  return { ...rest, ...attributes, args, name, [ADAPTER_DIR]: dir };
}

/** The adapter's folder decides whose sessions it shares, and where relative paths start. */
function adapterDir({ configuration, workspaceFolder }: vscode.DebugSession): string {
  const { [ADAPTER_DIR]: chosen, cwd } = configuration as Record<string, unknown>;
  if (typeof chosen === 'string') {
    return chosen;
  }
  // A configuration in a .code-workspace file belongs to no folder.
  const holdingCwd = typeof cwd === 'string' && isAbsolute(cwd) ? vscode.workspace.getWorkspaceFolder(vscode.Uri.file(cwd)) : undefined;
  return (workspaceFolder ?? holdingCwd ?? currentFolder())?.uri.fsPath ?? homedir();
}
