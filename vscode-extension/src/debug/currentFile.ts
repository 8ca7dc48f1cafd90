// F5 on a source file.

import { readFile } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { type Outline, outline } from './outline';
import { type Launch, planLaunch } from './plan';
import { planScript, SCRIPT_NAME, type ScriptLaunch } from './script';
import { pickText } from './text';

const MAX_SEARCHED_FILES = 5_000;
const JVM_SOURCE_NAME = /\.(java|kt)$/;
const LANGUAGE = /^(java|kotlin|python|(java|type)script(react)?)$/;

interface Source {
  uri: vscode.Uri;
  outline: Outline;
}

export interface FileLaunch {
  name: string;
  /** Where the adapter runs. */
  dir: string;
  attributes: Launch | ScriptLaunch;
}

/** How to run the active file, or one that the person picks in its place. Gives undefined if they pick none. */
export async function launchCurrentFile(): Promise<FileLaunch | undefined> {
  const document = await activeDocument();
  if (document && SCRIPT_NAME.test(document.fileName)) {
    return launchOf(document.uri, (file, folder) => planScript(file, document.getText(), folder));
  }
  const active = document && { uri: document.uri, outline: outline(document.fileName, document.getText()) };
  const source = active?.outline.main || active?.outline.testClass
    ? active
    : await pickMain(active ? `${basename(active.uri.fsPath)} has no main method` : 'No Java, Kotlin, Python, JavaScript or TypeScript file is active');
  return source && launchOf(source.uri, (file, folder) => planLaunch(file, source.outline, folder));
}

async function launchOf(uri: vscode.Uri, plan: (file: string, folder?: string) => Promise<Launch | ScriptLaunch>): Promise<FileLaunch> {
  const file = uri.fsPath;
  const folder = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
  return { name: basename(file), dir: folder ?? dirname(file), attributes: await plan(file, folder) };
}

async function activeDocument(): Promise<vscode.TextDocument | undefined> {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.isUntitled && LANGUAGE.test(document.languageId)) {
    throw new Error(`Save this file first${document.languageId === 'java' ? ', under the name of its class' : ''}: breakpoints and the launch need a file on disk.`);
  }
  if (document?.uri.scheme !== 'file' || ![JVM_SOURCE_NAME, SCRIPT_NAME].some((name) => name.test(document.fileName))) {
    return undefined;
  }
  // Breakpoints count lines in the editor, and the compiler reads the disk.
  if (document.isDirty && !(await document.save())) {
    throw new Error(`${basename(document.fileName)} could not be saved. Save it, and start again.`);
  }
  return document;
}

async function pickMain(why: string): Promise<Source | undefined> {
  const progress = { location: vscode.ProgressLocation.Window, title: 'Looking for main methods' };
  const files = await vscode.workspace.findFiles('**/*.{java,kt}', '**/node_modules/**', MAX_SEARCHED_FILES);
  const sources = await vscode.window.withProgress(progress, () => withMain(files));
  const isCut = files.length === MAX_SEARCHED_FILES;
  if (sources.length === 0) {
    throw new Error(
      `${why}, and no main method was found in ${isCut ? `the first ${MAX_SEARCHED_FILES} sources of ` : ''}the workspace. ` +
        'Open the program or its tests, or add a configuration to launch.json.',
    );
  }
  const items = sources
    .map((source) => ({ source, label: pickText(basename(source.uri.fsPath)), description: pickText(vscode.workspace.asRelativePath(source.uri)) }))
    .sort((a, b) => a.description.localeCompare(b.description));
  const placeHolder = `${why}. Pick a program to debug${isCut ? `, from the first ${MAX_SEARCHED_FILES} sources` : ''}`;
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true }))?.source;
}

async function withMain(files: vscode.Uri[]): Promise<Source[]> {
  const sources: Source[] = [];
  for (const uri of files) {
    const text = await readFile(uri.fsPath, 'utf8').catch(() => '');
    const found = /\bmain\s*\(/.test(text) ? outline(uri.fsPath, text) : undefined;
    if (found?.main) {
      sources.push({ uri, outline: found });
    }
  }
  return sources;
}
