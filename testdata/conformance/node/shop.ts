// The same program as Shop.java and shop.py. It takes commands over a connection to the test: CONTROL_PORT OWN_PORT.
// The tests run it through a source map, and also without its types, as CommonJS and as an ES module.
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";

// The compiler drops these lines, so no later one keeps its number.
interface Named {
  name: string;
}

// Counts the calls that showing a value must not make.
let ran = 0;

class SoldOut extends Error {}

class Customer implements Named {
  name: string;
  password = "hunter2";

  constructor(name: string) {
    this.name = name;
  }
}

class Order {
  id: number;
  customer: Customer | null;
  items = ["tea", "jam", "crème 🍰"];
  stock = new Map<string, number>();
  rate = 0.25;
  even: boolean;
  serial = 9007199254740993n;

  constructor(id: number) {
    this.id = id;
    this.customer = id === 3 ? null : new Customer(`Customer ${id}`);
    this.stock.set("tea", id * 2);
    this.even = id % 2 === 0;
  }

  get weight(): number {
    ran++; // weighed
    return this.id * 3;
  }

  toString(): string {
    ran++;
    return "an order";
  }
}

function tax(amount: number): number {
  const fee = 5; // fee
  return amount + fee; // taxed
}

function price(order: Order, quantity: number): number {
  const net = quantity * 10; // net
  const gross = tax(net); // gross
  order.rate = 0.5; // rate
  // codeless
  const total = gross - 1; // total
  return total; // priced
}

function reserve(quantity: number): number {
  const left = 4 - quantity; // left
  if (left < 0) { // lacking
    throw new SoldOut(`short by ${-left}`); // short
  }
  return left; // reserved
}

function answer(command: string, number: number): number {
  if (command === "sell") {
    const order = new Order(number);
    return price(order, number); // sell
  }
  if (command === "reserve") {
    try {
      return reserve(number); // reserve
    } catch {
      return -1;
    }
  }
  if (command === "crash") {
    return reserve(number); // crash
  }
  if (command === "quit") {
    console.log("closing");
    console.error("till is open");
    process.exit(number);
  }
  return ran;
}

createServer((visitor) => visitor.destroy()).listen(Number(process.argv[3]), "127.0.0.1", () => {
  const control = connect(Number(process.argv[2]), "127.0.0.1");
  control.write(`${process.pid}\n`);
  control.on("close", () => process.exit(0));
  createInterface({ input: control }).on("line", (line: string) => {
    const [command = "", number] = line.split(" ");
    control.write(`${answer(command, Number(number))}\n`);
  });
});
