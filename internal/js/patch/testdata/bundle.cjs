// Prints a minified bundle of a file, with its map.
const { outputFiles } = require('esbuild').buildSync({
  entryPoints: [process.argv[2]], bundle: true, minify: true, sourcemap: 'inline', jsxFactory: 'h', write: false, outfile: 'testdata/out.js',
});
process.stdout.write(outputFiles[0].text);
