const { Cart } = require('./lib/cart.js'); // first
const vm = require('node:vm');
const fs = require('node:fs');

async function checkout(cart) {
  const total = cart.total(); // checkout
  await new Promise((resolve) => setTimeout(resolve, 1)); // await
  const { tax } = await import('./lib/tax.mjs'); // import
  return tax(total); // taxed
}

function fill() {
  const cart = new Cart('ann');
  for (let i = 1; i <= 200; i++) {
    cart.add(`item${i}`, i); // fill
  }
  // blank
  return cart; // filled
}

function inSandbox() {
  const filename = require.resolve('./lib/guest.js');
  const script = new vm.Script(fs.readFileSync(filename, 'utf8'), { filename });
  for (const guest of ['a', 'b']) script.runInNewContext({ guest });
  vm.compileFunction(fs.readFileSync(filename, 'utf8'), [], { filename, parsingContext: vm.createContext({ guest: 'c' }) })();
}

process.on('exit', (code) => {
  console.log('leaving with', code); // leaving
});
inSandbox();
checkout(fill()).then((due) => {
  console.log('due', due); // due
  process.exit(3);
});
