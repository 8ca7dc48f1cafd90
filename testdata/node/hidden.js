const name = 'outer';

class Prices {
  rate = 3;
  get double() { return this.rate * 2; }
  scale(list) {
    list.forEach((price) => {
      list.includes(price); // lost
    });
    return list.map((price) => {
      return list.map(() => price * this.rate); // kept
    });
  }
}

function label(wanted) {
  if (wanted) {
    const name = 'inner';
    return name;
  }
  return name;
}

const getToken = () => 't-1';

function login() {
  const password = 'hunter2';
  return password;
}

function fail() {
  throw new Error('never');
}

async function settle(amount) {
  const spent = amount.missing, needed = amount.absent;
  await amount;
  return needed; // settled
}

try {
  require('./lib/broken.js');
} catch {
  new Prices().scale([1]);
}
module.exports = [label(true), getToken(), login(), fail, settle({})];
