// Builds the extension and packs it. Files are staged in a temporary folder, so the sources never hold a binary.
import { createVSIX } from '@vscode/vsce';
import { chmod, copyFile, cp, mkdir, mkdtemp, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const root = join(import.meta.dirname, '..');
const text = { type: 'string' };
const options = { target: text, binary: text, notices: text, version: text, out: text };
const { target, binary, notices, version, out } = parseArgs({ options }).values;
if (!out || Boolean(target) !== Boolean(binary) || Boolean(binary) !== Boolean(notices)) {
  console.error('usage: npm run package -- --out FILE [--target linux-x64 --binary PATH --notices PATH] [--version V]');
  process.exit(2);
}

await import('./build.mjs');

const manifest = JSON.parse(await readFile(join(root, 'package.json'), 'utf8'));
delete manifest.scripts;
delete manifest.devDependencies;
manifest.version = version ?? manifest.version;

const stage = await mkdtemp(join(tmpdir(), 'tandem-vsix-'));
try {
  for (const name of ['dist', 'media', 'README.md']) {
    await cp(join(root, name), join(stage, name), { recursive: true });
  }
  await copyFile(join(root, '..', 'LICENSE'), join(stage, 'LICENSE'));
  await writeFile(join(stage, 'package.json'), JSON.stringify(manifest, null, 2));
  await writeFile(join(stage, '.vscodeignore'), '.vscodeignore\n');
  if (notices) {
    await copyFile(notices, join(stage, 'THIRD-PARTY-NOTICES.txt'));
  }
  // The package records file modes, which would otherwise follow the builder's umask.
  for (const name of await readdir(stage, { recursive: true })) {
    const path = join(stage, name);
    await chmod(path, (await stat(path)).isDirectory() ? 0o755 : 0o644);
  }
  if (binary) {
    const inside = join(stage, 'bin', target.startsWith('win32') ? 'tandem.exe' : 'tandem');
    await mkdir(dirname(inside));
    await copyFile(binary, inside);
    await chmod(inside, 0o755);
  }
  await mkdir(dirname(resolve(out)), { recursive: true });
  await createVSIX({ cwd: stage, packagePath: resolve(out), target, dependencies: false, allowMissingRepository: true });
} finally {
  await rm(stage, { recursive: true, force: true });
}
