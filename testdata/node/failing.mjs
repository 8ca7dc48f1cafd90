class Refusal extends RangeError {}

function check(amount) {
  if (amount < 0) {
    throw new Refusal(`${amount} is negative`); // throw
  }
}

async function pay(amount) {
  await null;
  check(amount);
}

try {
  check(-1);
} catch {
  // It is expected.
}
try {
  await pay(-2);
} catch {
  // So is this.
}
if (process.argv[2] === 'rejection') pay(-3);
else if (process.argv[2] === 'timer') setTimeout(check, 0, -3);
else check(-3);
