// Compiles price.ts into a folder, as CommonJS with a map beside it and as an ES module with its map inline. It needs Node.js 22.
const fs = require('node:fs');
const { stripTypeScriptTypes } = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

const source = path.join(__dirname, 'price.ts');
const text = fs.readFileSync(source, 'utf8');
const built = stripTypeScriptTypes(text, { mode: 'transform', sourceMap: true, sourceUrl: pathToFileURL(source).href });
const [code, map] = built.split('//# sourceMappingURL=data:application/json;base64,');
const write = (name, content) => fs.writeFileSync(path.join(process.argv[2], name), content);
write('price.mjs', built);
write('price.cjs', `${code}//# sourceMappingURL=price.cjs.map`);
write('price.cjs.map', Buffer.from(map, 'base64'));
