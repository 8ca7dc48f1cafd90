// What `tandem status --json` and `tandem processes --json` print, and how they are run.

import { execFile } from 'node:child_process';
import type { Client, Status } from '../protocol';

const QUERY_TIMEOUT_MS = 15_000;
const MAX_OUTPUT_BYTES = 16 << 20;

export interface SessionSummary extends Pick<Status, 'id' | 'program' | 'state' | 'clients'> {
  startedBy?: Client;
}

export interface Overview {
  hub: { pid: number } | null;
  sessions: SessionSummary[];
}

export interface LocalProcess {
  pid: number;
  runtime: string;
  name: string;
  attachable: boolean;
  port?: number;
  /** Why it is not attachable, and what to do. */
  reason?: string;
}

export function parseOverview(line: string): Overview {
  return parseWithList<Overview>(line, 'sessions');
}

/** The sessions that a client started in dir would share. */
export async function listSessions(binary: string, dir: string): Promise<SessionSummary[]> {
  return parseOverview(await query(binary, ['status', '--json', '--workspace', dir])).sessions;
}

export async function listProcesses(binary: string): Promise<LocalProcess[]> {
  return parseWithList<{ processes: LocalProcess[] }>(await query(binary, ['processes', '--json']), 'processes').processes;
}

function parseWithList<T>(text: string, list: keyof T & string): T {
  try {
    const parsed = JSON.parse(text) as T;
    if (Array.isArray(parsed[list])) {
      return parsed;
    }
  } catch {
    // The same advice holds for text that is not JSON.
  }
  throw new Error(`The tandem program printed no list of ${list}. Use one of the same version as this extension.`);
}

function query(binary: string, args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(binary, args, { timeout: QUERY_TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true }, (error, stdout, stderr) => {
      if (error) {
        const why = error.killed ? `no answer in ${QUERY_TIMEOUT_MS / 1000} s` : stderr.trim() || error.message;
        reject(new Error(`"tandem ${args[0]}" failed: ${why}. Run "tandem doctor" to find the cause.`));
      } else {
        resolve(stdout);
      }
    });
  });
}
