globalThis.greeting = `hello ${guest}`; // first
