import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { eventually, type VSCode, withVSCode } from "./harness";
import { CAPTURES, expectHits } from "./shop";

const python = process.env.TANDEM_TEST_PYTHONS?.split(path.delimiter)[0] ?? "";

interface Script {
  file: string;
  /** An expression, and what the console answers. */
  question: [string, string];
  hits: string[];
  thrown: string;
}

test("F5, captures, variables and exceptions in Python and Node.js", (t) =>
  withVSCode(t, { workspace: "scripts" }, async (code) => {
    await code.step("Node.js", () =>
      debug(code, {
        file: "basket.js",
        question: ["`${basket.owner}, ${typeof basket}`", '"Ada, object"'],
        hits: [2.5, 1.25].map((gross, i) => `#${2 - i} values=[undefined, null, "Ada", ${gross}, 1${"0".repeat(30)}n]`),
        thrown: "RangeError",
      }),
    );
    if (!python) {
      assert.ok(!process.env.CI, "TANDEM_TEST_PYTHONS names no Python with debugpy");
      t.diagnostic("SKIPPED Python: name one that has debugpy in TANDEM_TEST_PYTHONS, or run `make test-vscode`");
      return;
    }
    mkdirSync(path.join(code.workspace, ".venv", "bin"), { recursive: true });
    symlinkSync(python, path.join(code.workspace, ".venv", "bin", "python"));
    await code.step("Python", () =>
      debug(code, {
        file: "basket.py",
        question: ["basket.coupon is None", "True"],
        hits: [`#2 values=[None, True, "Ada", 2.5, 1${"0".repeat(29)}2]`, `#1 values=[None, False, "Ada", 1.25, 1${"0".repeat(29)}1]`],
        thrown: "ValueError",
      }),
    );
  }));

async function debug(code: VSCode, { file, question, hits, thrown }: Script): Promise<void> {
  const { page } = code;
  const call = code.find(file, "basket.price(");
  const captured = code.find(file, "return values").line;
  await code.openFile(file);
  await code.toggleBreakpoint(call.line);
  await code.goTo(captured);
  await code.runCommand("Tandem: Add Capture Point");
  await code.answer("values");
  // Tandem is among the choices, and does not take F5 for itself.
  await page.keyboard.press("F5");
  await code.quickInput.getByText("Node.js", { exact: true }).waitFor();
  if (file.endsWith(".js")) {
    await code.pick(/^Tandem$/);
  } else {
    await code.quickInput.getByText("Tandem", { exact: true }).waitFor();
    await page.keyboard.press("Escape");
    await code.runCommand("Tandem: Debug Current File");
  }
  await code.waitForStop(call.line);

  await code.showViews("Variables", "Breakpoints");
  await code.setExpanded(code.row("Variables", "Locals"), true);
  await code.row("Variables", /net\s*[=:]\s*1/).waitFor();
  await code.row("Breakpoints", "Uncaught Exceptions").getByRole("checkbox").check();
  await code.goTo(call.line, call.column + 1);
  await code.runCommand("Debug: Show Hover");
  await page.locator(".debug-hover-widget").getByText('"Ada"', { exact: true }).waitFor();
  await page.keyboard.press("Escape");

  await code.runCommand("Debug Console: Focus on Debug Console View");
  await page.keyboard.insertText(question[0]);
  await page.keyboard.press("Enter");
  await page.locator(".repl .evaluation-result").getByText(question[1], { exact: true }).waitFor();

  await code.showViews("Call Stack");
  await code.runCommand("Debug: Step Into");
  await code.row("Call Stack", "Basket.price").waitFor();
  await code.toggleBreakpoint(call.line);
  await code.runCommand("Debug: Continue");
  await page.locator(".exception-widget").filter({ hasText: `${thrown}: sold out` }).waitFor();
  await code.showViews(CAPTURES);
  await expectHits(code, hits);
  await code.runCommand("Debug: Stop");
  await eventually(async () => assert.equal(await page.locator(".debug-toolbar").isVisible(), false));
  await code.goTo(captured);
  await page.keyboard.press("F9");
}
