#!/usr/bin/env node
// As `tandem`, but the default command is `mcp`: a configuration for jdb-mcp passes no arguments.
import { launch } from './launcher.mjs';

const args = process.argv.slice(2);
const first = args[0];
const namesNoCommand = first === undefined || (first.startsWith('-') && !['-h', '--help', '-v', '--version'].includes(first));
launch(namesNoCommand ? ['mcp', ...args] : args);
