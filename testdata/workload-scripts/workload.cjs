// The benchmark's workload in JavaScript. It connects to the port in its argument, and times each `run COUNT` itself.
const { connect } = require("node:net");
const { createInterface } = require("node:readline");

const POOL_SIZE = 1024;

class Customer {
  /** @param {number} number */
  constructor(number) {
    this.name = `Customer ${number}`;
    this.address = `c${number}@example.com`;
  }

  get email() {
    return this.address;
  }
}

class Order {
  /** @param {number} number */
  constructor(number) {
    this.id = number;
    this.customer = new Customer(number);
    this.items = Array.from({ length: 3 + (number % 3) }, (_, index) => index);
  }
}

/**
 * @param {Order} order
 * @param {number} call
 */
function handle(order, call) {
  const total = order.id + call; // CAPTURE
  return total;
}

const pool = Array.from({ length: POOL_SIZE }, (_, number) => new Order(number));
let calls = 0;
const control = connect(Number(process.argv[2]), "127.0.0.1");
control.write("ready\n");
control.on("close", () => process.exit(0));
createInterface({ input: control }).on("line", (line) => {
  const end = calls + Number(line.split(" ")[1]);
  const began = process.hrtime.bigint();
  for (; calls < end; calls++) handle(pool[calls % POOL_SIZE], calls);
  control.write(`ok ${process.hrtime.bigint() - began}\n`);
});
