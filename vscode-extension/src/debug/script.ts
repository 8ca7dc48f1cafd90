// Chooses the launch attributes that run a Python, JavaScript or TypeScript file.

import { readFile } from 'node:fs/promises';
import { basename, dirname, extname, join, relative, sep } from 'node:path';
import { isFile } from './binary';
import { upwards } from './roots';

export const SCRIPT_NAME = /\.(pyw?|[cm]?[jt]s|[jt]sx)$/i;

const PYTHON_TEST_NAME = /^(test_.*|.*_test)\.py$/;
const NODE_TEST_NAME = /\.(test|spec)\.[^.]+$|[/\\]__tests__[/\\]/;
/** The arguments that make each runner run one file, once. */
const NODE_TEST_RUNNERS: Record<string, string[]> = { vitest: ['run'], jest: ['--runTestsByPath'], mocha: [] };

export type ScriptLaunch =
  | { program: string }
  | { module: string; args: string[] }
  | { module: string; cwd: string }
  | { command: string[]; cwd: string; runtime: 'node' };

/** folder is the workspace folder that holds the file, if one does. */
export function planScript(file: string, text: string, folder: string | undefined): Promise<ScriptLaunch> {
  return /^\.pyw?$/i.test(extname(file)) ? planPython(file, text, folder) : planNode(file, text, folder);
}

async function planPython(file: string, text: string, top: string | undefined): Promise<ScriptLaunch> {
  if (PYTHON_TEST_NAME.test(basename(file)) && !/^if\s+__name__\s*==/m.test(text)) {
    const isUnittest = /^class\s.*\bTestCase\b/m.test(text) && !/^(import|from)\s+pytest\b|^(async\s+)?def\s+test/m.test(text);
    return { module: isUnittest ? 'unittest' : 'pytest', args: [file] };
  }
  // Relative imports fail in a file that is run by its path.
  if (/^\s*from\s+\./m.test(text)) {
    for (const dir of upwards(dirname(file), top)) {
      if (!(await isFile(join(dir, '__init__.py'))) && dir !== dirname(file)) {
        return { module: relative(dir, file).slice(0, -extname(file).length).replaceAll(sep, '.'), cwd: dir };
      }
    }
  }
  return { program: file };
}

async function planNode(file: string, text: string, top: string | undefined): Promise<ScriptLaunch> {
  if (NODE_TEST_NAME.test(file) && !/['"]node:test['"]/.test(text)) {
    let cwd: string | undefined;
    for (const dir of upwards(dirname(file), top)) {
      const dependencies = await dependenciesIn(dir);
      cwd ??= dependencies && dir;
      const runner = Object.entries(NODE_TEST_RUNNERS).find(([name]) => dependencies?.includes(name));
      if (runner && cwd) {
        // With --no, npx runs what the project has installed, and downloads nothing.
        return { command: ['npx', '--no', '--', runner[0], ...runner[1], file], cwd, runtime: 'node' };
      }
    }
  }
  return { program: file };
}

/** Undefined where the folder has no readable package.json. */
async function dependenciesIn(dir: string): Promise<string[] | undefined> {
  try {
    const manifest = JSON.parse(await readFile(join(dir, 'package.json'), 'utf8')) as Record<string, object | undefined>;
    return Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
  } catch {
    return undefined;
  }
}
