const readline = require('node:readline'); // first
const { execFileSync } = require('node:child_process');

function answer(line) {
  let spinning = line === 'spin';
  if (spinning) console.log('spinning');
  while ([0].some(() => spinning)); // spin
  if (line === 'block') execFileSync('sh', ['-c', 'echo blocking; read go < "$0"', process.argv[2]], { stdio: ['ignore', 1, 2] });
  console.log('answered', line, Object.getOwnPropertyNames(globalThis).includes('__tandem')); // answer
}

readline.createInterface({ input: process.stdin }).on('line', answer);
setInterval(() => {}, 1e6);
console.log('ready');
