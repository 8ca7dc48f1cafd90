import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import { test, type TestContext } from 'node:test';
import { findBinary, isProgram } from '../../src/debug/binary';
import { outline } from '../../src/debug/outline';
import { planLaunch } from '../../src/debug/plan';
import { onePerRepository } from '../../src/debug/roots';
import { planScript } from '../../src/debug/script';

const MAIN = 'public static void main(String[] args) {}';
const TESTS = 'package shop; class CartTest { @Test void adds() {} }';

/** Writes files into a new folder, and gives a function that makes paths in it. Scripts are executable. */
function tree(t: TestContext, files: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), 'tandem-unit-'));
  t.after(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  return (name = '') => join(root, name);
}

function plan(file: string, folder?: string) {
  return planLaunch(file, outline(file, readFileSync(file, 'utf8')), folder);
}

test('finds the main method, and whose it is', () => {
  for (const [text, want] of [
    [`class App { ${MAIN} }`, 'own'],
    ['class App { static public void main(final String... a) {} }', 'own'],
    ['class App { public static void main(\n  java.lang.String a[]) {} }', 'own'],
    ['record Point(int x) {} void main() {}', 'own'],
    [`@Runs({Other.class}) class App { char c = '{'; String s = "\\"{//"; class In {} ${MAIN} }`, 'own'],
    [`class App { static class In { ${MAIN} } }`, 'other'],
    [`class App {} class Second { ${MAIN} }`, 'other'],
    [`class App { /* ${MAIN} */ String s = """\n${MAIN}"""; // ${MAIN}\n}`, undefined],
    ['class App { void main(int n) {} void main(String s) {} }', undefined],
  ] as const) {
    assert.equal(outline('/App.java', text).main, want, text);
  }
  assert.equal(outline('/app.kt', 'class A {}\nfun main() {}').main, 'own');
  assert.equal(outline('/app.kt', 'class A { fun main() {} }').main, undefined);
});

test('finds the package and the test class', () => {
  const nested = '// package no;\npackage a.größe;\nclass T { @Nested class In { @org.junit.Test void x() {} } }';
  assert.deepEqual(outline('/T.java', nested), { prefix: 'a.größe.', testClass: 'T' });
  assert.deepEqual(outline('/T.java', 'class T extends TestCase {}'), { prefix: '', testClass: 'T' });
  assert.deepEqual(outline('/T.java', 'class T { @TestOnly void x() {} }'), { prefix: '' });
});

test('leaves a file to the build only if the build compiles it', async (t) => {
  const app = `class App { ${MAIN} }`;
  const at = tree(t, {
    'maven/pom.xml': '',
    'maven/src/main/java/App.java': app,
    'maven/src/main/java/Named.java': app,
    'maven/tools/App.java': app,
    'plain/App.java': app,
  });
  for (const name of ['maven/src/main/java/App.java', 'plain/App.java']) {
    assert.deepEqual(await plan(at(name), at()), { mainClass: at(name) });
  }
  for (const name of ['maven/src/main/java/Named.java', 'maven/tools/App.java']) {
    assert.deepEqual(await plan(at(name), at()), { program: at(name), classPaths: ['$Auto'] });
  }
  assert.deepEqual(await plan(at('plain/App.java')), { program: at('plain/App.java'), classPaths: ['$Auto'] });
});

test('runs a Maven test from the project that lists its module', async (t) => {
  const at = tree(t, {
    'pom.xml': '<modules><module>apps</module><!-- <module>alone</module> --></modules>',
    mvnw: '#!/bin/sh',
    'apps/pom.xml': '<modules><module> cart/ </module></modules>',
    'apps/cart/pom.xml': '',
    'apps/cart/src/test/java/CartTest.java': TESTS,
    'alone/pom.xml': '',
    'alone/src/test/java/CartTest.java': TESTS,
  });
  assert.deepEqual(await plan(at('apps/cart/src/test/java/CartTest.java'), at()), {
    command: [at('mvnw'), 'test', '-Dtest=shop.CartTest', '-pl', 'apps/cart', '-am', '-Dsurefire.failIfNoSpecifiedTests=false', '-DfailIfNoTests=false'],
    cwd: at(),
  });
  const alone = at('alone/src/test/java/CartTest.java');
  assert.deepEqual(await plan(alone, at()), { command: [at('mvnw'), 'test', '-Dtest=shop.CartTest'], cwd: at('alone') });
  assert.deepEqual(await plan(alone, at('alone')), { command: ['mvn', 'test', '-Dtest=shop.CartTest'], cwd: at('alone') });
});

test('runs a Gradle test in its subproject, and refuses one without a project', async (t) => {
  const at = tree(t, {
    'g/settings.gradle.kts': '',
    'g/gradlew': '#!/bin/sh',
    'g/cart/src/integrationTest/java/CartTest.java': TESTS,
    'CartTest.java': TESTS,
  });
  assert.deepEqual(await plan(at('g/cart/src/integrationTest/java/CartTest.java'), at()), {
    command: [at('g/gradlew'), 'integrationTest', '--tests', 'shop.CartTest'],
    cwd: at('g/cart'),
  });
  await assert.rejects(plan(at('CartTest.java'), at()), /no Maven or Gradle project/);
});

test('takes the configured program, then the bundled one, then that on PATH', async (t) => {
  const at = tree(t, { 'ext/bin/tandem': 'lost its mode', 'set/tandem': '#!', 'path/tandem': '#!', 'data/tandem': '', 'dir/tandem/x': '' });
  const places = { extensionDir: at('ext'), configured: at('set/tandem'), searchPath: ['dir', 'data', 'path'].map((name) => at(name)).join(delimiter) };
  assert.equal(await findBinary({ ...places, configured: '' }), at('ext/bin/tandem'));
  assert.ok(await isProgram(at('ext/bin/tandem')));
  const bare = { ...places, extensionDir: at() };
  assert.equal(await findBinary(places), at('set/tandem'));
  assert.equal(await findBinary({ ...bare, configured: '' }), at('path/tandem'));
  await assert.rejects(findBinary({ ...bare, configured: at('data/tandem') }), /not an executable file/);
  await assert.rejects(findBinary({ ...bare, configured: 'tandem' }), /absolute path/);
  await assert.rejects(findBinary({ ...bare, configured: '', searchPath: relative('.', at('path')) }), /set tandem\.path/);
});

test('folders of one repository count once', (t) => {
  const at = tree(t, { 'repo/.git': '', 'repo/a/x': '', 'repo/b/x': '', 'repo/sub/.git': '' });
  assert.deepEqual(onePerRepository(['repo/a', 'repo/b', 'repo/sub'], at), ['repo/a', 'repo/sub']);
});

test('a script runs by its path, as a module, or under its test runner', async (t) => {
  const at = tree(t, { 'src/shop/__init__.py': '', 'package.json': '{"devDependencies": {"vitest": "3"}}', 'web/package.json': '{}' });
  for (const [name, text, want] of [
    ['src/shop/cart.py', 'import os', { program: at('src/shop/cart.py') }],
    ['src/shop/cart.py', 'from . import tax', { module: 'shop.cart', cwd: at('src') }],
    ['test_cart.py', 'def test_adds(): pass', { module: 'pytest', args: [at('test_cart.py')] }],
    ['test_cart.py', 'class T(unittest.TestCase): pass', { module: 'unittest', args: [at('test_cart.py')] }],
    ['test_cart.py', 'if __name__ == "__main__": main()', { program: at('test_cart.py') }],
    ['web/cart.ts', '', { program: at('web/cart.ts') }],
    ['web/cart.test.js', 'import test from "node:test"', { program: at('web/cart.test.js') }],
    ['web/cart.test.tsx', '', { command: ['npx', '--no', '--', 'vitest', 'run', at('web/cart.test.tsx')], cwd: at('web'), runtime: 'node' }],
  ] as const) {
    assert.deepEqual(await planScript(at(name), text, at()), want);
  }
});
