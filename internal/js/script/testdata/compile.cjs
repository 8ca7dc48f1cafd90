// @ts-check
// Compiles the shop with each compiler, into the folder given.
'use strict';
const { join } = require('node:path');
const { buildSync } = require('esbuild');
const ts = require('typescript');

const [out, cart] = [process.argv[2], join(__dirname, 'shop/cart.ts')];
const options = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022, sourceMap: true, noLib: true, types: [] };
ts.createProgram([cart], { ...options, outDir: join(out, 'tsc') }).emit();
ts.createProgram([cart], { ...options, target: ts.ScriptTarget.ES5, outDir: join(out, 'es5') }).emit();
const common = { sourcemap: true, platform: /** @type {const} */ ('node'), format: /** @type {const} */ ('cjs') };
buildSync({ ...common, entryPoints: [cart, join(__dirname, 'shop/prices.ts')], outdir: join(out, 'esbuild') });
buildSync({ ...common, entryPoints: [cart], bundle: true, outdir: join(out, 'bundle') });
buildSync({ ...common, entryPoints: [cart], bundle: true, minifyIdentifiers: true, minifyWhitespace: true, outdir: join(out, 'minified') });
