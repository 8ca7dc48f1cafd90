const who = process.argv.at(-1);
process.exitCode = who.length - who.length; // work
