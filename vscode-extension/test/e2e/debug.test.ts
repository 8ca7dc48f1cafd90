import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test, type TestContext } from 'node:test';
import { eventually, type VSCode, withVSCode } from './harness';

const IDLE = `public class Idle {
    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        System.in.read();
    }
}`;

test('trust, the MCP server, the process picker, F5 and Join', (t) =>
  withVSCode(t, { workspace: 'shop', workspaceTrust: true, settings: { 'chat.disableAIFeatures': false } }, async (code) => {
    await startsNothingUntilTrusted(code);
    await servesTheEditorsAgent(code);
    await attachesThroughThePicker(t, code);
    await offersProgramsForAFileWithoutMain(code);
    await joinsByCommand(code);
  }));

/** The arguments of the processes that run the installed extension's binary. */
function running(code: VSCode): string[] {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  return lines.filter((line) => line.startsWith(code.binary)).map((line) => line.slice(code.binary.length).trim());
}

function waitForSession(code: VSCode, state: 'started' | 'over') {
  return code.page.locator('.debug-toolbar').waitFor({ state: state === 'started' ? 'visible' : 'hidden' });
}

async function startsNothingUntilTrusted(code: VSCode) {
  await code.runCommand('Tandem: Attach to a Process');
  const refusal = code.notification('needs a trusted workspace');
  await refusal.waitFor();
  assert.deepEqual(running(code), []);

  await refusal.getByRole('button', { name: 'Manage Trust' }).click();
  await code.page.locator('.workspace-trust-editor').getByRole('button', { name: /^Trust\b/ }).first().click();
  await eventually(() => assert.deepEqual(running(code), [`status --json --watch --workspace ${code.workspace}`]));
  await code.runCommand('View: Close All Editors');
}

async function servesTheEditorsAgent(code: VSCode) {
  await code.runCommand('MCP: List Servers');
  await code.pick('Tandem');
  await code.pick('Start Server');
  await code.runCommand('MCP: List Servers');
  await code.pick('Tandem');
  await code.pick('Show Output');
  await code.page.locator('.part.panel').getByText(/Discovered\s\d\d\stools/).waitFor();
  assert.ok(running(code).includes('mcp'));
}

async function startIdle(t: TestContext, dir: string, ...options: string[]) {
  const jvm = spawn('java', [...options, 'Idle'], { cwd: dir, stdio: ['pipe', 'pipe', 'inherit'] });
  t.after(() => jvm.kill());
  await once(createInterface({ input: jvm.stdout }), 'line');
  return jvm;
}

async function attachesThroughThePicker(t: TestContext, code: VSCode) {
  writeFileSync(join(code.workspace, 'Idle.java'), IDLE);
  execFileSync('javac', ['Idle.java'], { cwd: code.workspace });
  const bare = await startIdle(t, code.workspace);
  const ready = await startIdle(t, code.workspace, '-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0');
  const rowOf = async (pid: number | undefined) => {
    await code.quickInput.getByPlaceholder('Pick a process').fill(`pid ${pid}`);
    return code.quickInput.locator('.monaco-list-row').filter({ hasText: new RegExp(`pid ${pid}(?!\\d)`) });
  };

  await code.runCommand('Tandem: Attach to a Process');
  await (await rowOf(bare.pid)).filter({ hasText: 'no debug agent' }).click();
  await code.notification('Cannot attach to Idle').getByRole('button', { name: 'Copy JVM Option' }).waitFor();

  // The dynamic configuration goes through ${command:pickProcess}.
  await code.runCommand('Debug: Select and Start Debugging');
  await code.pick(/Tandem\.\.\./);
  await code.pick('Attach to a process');
  await (await rowOf(ready.pid)).click();
  await code.statusBar.getByText('Tandem: only you').waitFor();
  await code.showViews('Call Stack');
  await code.row('Call Stack', 'main').waitFor();
  await code.runCommand('Debug: Disconnect');
  await waitForSession(code, 'over');

  ready.stdin.end();
  assert.deepEqual(await once(ready, 'exit'), [0, null], 'the JVM ran on to its own end');
}

async function offersProgramsForAFileWithoutMain(code: VSCode) {
  const { line } = code.find('src/shop/Order.java', 'return Arrays.asList(');
  await code.openFile('Order.java');
  await code.toggleBreakpoint(line);
  await code.runCommand('Debug: Select and Start Debugging');
  await code.pick(/Tandem\.\.\./);
  await code.pick('Current file');
  await code.quickInput.getByPlaceholder('Order.java has no main method').waitFor();
  await code.pick('Checkout.java');
  await code.waitForStop(line);
  await code.runCommand('Debug: Stop');
  await waitForSession(code, 'over');
}

async function joinsByCommand(code: VSCode) {
  await code.runCommand('Tandem: Join Session');
  await code.notification('No session is running').waitFor();

  const agent = await code.startAgent('[bot](command:tandem.attach)');
  await agent.call('start_session', { program: 'src/shop/Checkout.java' });
  const offer = code.notification('is debugging');
  await offer.filter({ hasText: '[bot] (command:tandem.attach)' }).waitFor();
  assert.equal(await offer.locator('.notification-list-item-message a').count(), 0);

  await code.runCommand('Tandem: Join Session');
  await waitForSession(code, 'started');
  await eventually(async () => assert.match(JSON.stringify(await agent.call('session_status')), /"role":"editor"/));
  await code.runCommand('Tandem: Join Session');
  await code.notification('already in every session').waitFor();
}
