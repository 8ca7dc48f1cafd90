// The JSON that the Go side sends. Every member is always present, so that none is looked for in a prototype.

interface Limits {
  maxDepth: number;
  maxStrLen: number;
  maxCollSize: number;
  maxFields: number;
  maxRenderNodes: number;
}

interface Reading extends Limits {
  level: number;
  whySafe: string;
  agentPaths: boolean;
  shallowRoots: boolean;
}

/** One node of a parsed expression. tree.go says what each op takes. */
interface Tree {
  op: string;
  text: string;
  n: number;
  optional: boolean;
  segment: string;
  of: Tree[];
}

interface Expression {
  /** Null where only the engine can evaluate it, and `needs` says why. */
  tree: Tree | null;
  needs: string;
  /** The slot that evaluates it as plain JavaScript, or -1. */
  native: number;
  /** The slots of its free names. */
  names: number[];
  /** How many segments it has after its root, if it is a plain path, and else -1. */
  segments: number;
  namesSecret: boolean;
}

interface Slot {
  name: string;
  /** Why it must not be read here, or empty. */
  absent: string;
  /** What to add if it is not defined. */
  hint: string;
  secret: boolean;
  /** The source declares it, even if the engine has not kept it. */
  known: boolean;
  /** If it reads as undefined, that may not be its value. */
  droppable: boolean;
}

/** Compiled into the program's own scope: gives a slot's value. `object` is the owner of a #private member. */
type Reader = (slot: number, object?: unknown) => unknown;

interface Declaration {
  id: string;
  condition: Expression | null;
  captures: Expression[];
  reading: Reading;
  stack: number;
  maxHits: number;
  maxRate: number;
  stops: boolean;
  waits: boolean;
}

/** Any function of the program or the engine. */
type Callable = (this: any, ...args: any[]) => any;
