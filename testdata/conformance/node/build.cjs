// Compiles shop.ts into a project of each kind: node build.cjs TYPESCRIPT_PACKAGE FOLDER
const fs = require("node:fs");
const path = require("node:path");

const [compiler, folder] = process.argv.slice(2);
/** @type {typeof import("typescript")} */
const ts = require(compiler);

for (const [name, source, options] of /** @type {const} */ ([
  ["commonjs", "shop.cts", { module: ts.ModuleKind.CommonJS }],
  ["esm", "shop.mts", { module: ts.ModuleKind.ES2022 }],
  ["typescript", "shop.ts", { module: ts.ModuleKind.CommonJS, sourceMap: true, outDir: path.join(folder, "typescript", "out") }],
])) {
  const file = path.join(folder, name, source);
  fs.cpSync(path.join(__dirname, "shop.ts"), file);
  const program = ts.createProgram([file], { ...options, target: ts.ScriptTarget.ES2022, noLib: true, noResolve: true, noCheck: true, types: [] });
  if (program.emit().emitSkipped) throw new Error(`nothing was compiled from ${file}`);
  if (!("sourceMap" in options)) fs.rmSync(file);
}
