// Drives `tandem mcp` with the official TypeScript client, against the program in testdata/reports.
// internal/e2e runs it, with the paths and lines that it needs as JSON in its one argument.
// With a url it is a client of `tandem mcp --http`.
import assert from "node:assert/strict";
import process from "node:process";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { binary, env, url, token, launch, crowdLine, unreachedLine } = JSON.parse(process.argv[2]);

const client = new Client({ name: "typescript-client", version: "1" });
const protocolErrors = [];
client.onerror = (error) => protocolErrors.push(error.message);

async function call(name, args = {}, options = {}) {
  const result = await client.callTool({ name, arguments: args }, undefined, options);
  assert.equal(result.content.length, 1);
  assert.equal(result.isError, false, result.content[0].text);
  return JSON.parse(result.content[0].text);
}

function passed(step) {
  process.stdout.write(`ok ${step}\n`);
}

async function listsTools() {
  const { tools } = await client.listTools();
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  assert.equal(byName.get("list_hits").annotations.readOnlyHint, true);
  assert.equal(byName.get("stop_session").annotations.destructiveHint, true);
  assert.deepEqual(byName.get("explore").inputSchema.required, ["expr"]);
  passed("tools");
}

async function launchesAndCaptures() {
  const started = await call("start_session", {
    ...launch,
    breakpoints: [{ class: "reports.Crowd", line: crowdLine, condition: "id == 2", captures: ["hundreds"], max_hits: 1 }],
  });
  assert.equal(started.state, "running");
  const { hits } = await call("list_hits", { wait_ms: 45000 });
  assert.equal(hits[0].threadName, "worker-2");
  assert.deepEqual(hits[0].captures, [{ expr: "hundreds", status: "ok", value: { kind: "primitive", type: "int", value: 200 } }]);
  passed("capture");
}

// The wait ends only because another call, made when progress arrives, gives it a hit.
async function waitsWithProgress() {
  const progress = [];
  let arming;
  const onprogress = (update) => {
    progress.push(update.progress);
    if (progress.length === 2) {
      arming = call("set_breakpoint", { class: "reports.Crowd", line: crowdLine, condition: "id == 3", captures: ["tens"], max_hits: 1 });
    }
  };
  const { hits } = await call("list_hits", { after: 1, wait_ms: 45000 }, { onprogress });
  assert.equal(hits[0].breakpointId, (await arming).breakpointId);
  assert.equal(hits[0].captures[0].value.value, 30);
  assert.ok(progress[1] > progress[0]);
  passed("progress");
}

// A wait that outlived its cancellation would take the next stop for itself.
async function cancels() {
  await call("set_breakpoint", { class: "reports.Names", line: unreachedLine, mode: "B" });
  const cancel = new globalThis.AbortController();
  const waiting = call("resume", { wait: true }, { signal: cancel.signal, onprogress: () => cancel.abort("no longer wanted") });
  await assert.rejects(waiting, /no longer wanted/);
  const { breakpointId } = await call("set_breakpoint", { class: "reports.Crowd", line: crowdLine, mode: "B" });
  const stop = await call("resume");
  assert.equal(stop.status, "hit");
  assert.equal(stop.breakpointId, breakpointId);
  passed("cancel");
}

const transport = url
  ? new StreamableHTTPClientTransport(new globalThis.URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
  : new StdioClientTransport({ command: binary, args: ["mcp"], env });
await client.connect(transport);
try {
  await listsTools();
  await launchesAndCaptures();
  await waitsWithProgress();
  await cancels();
  await call("stop_session");
  assert.deepEqual(protocolErrors, []);
  await transport.terminateSession?.();
  passed("stop");
} finally {
  await client.close();
}
