// Range traces in patched code. Each call of a traced function has a Frame in a local variable, so nothing is guessed.

/**
 * What a site means to its range. mark of ranges.go explains the members.
 * @typedef {object} Mark
 * @property {'line' | 'outside' | 'end'} kind
 * @property {number} line
 * @property {number} order
 * @property {boolean} returns
 * @property {boolean} inFinally
 * @property {boolean} inHandler
 * @property {boolean} resumable
 * @property {boolean} pauses
 * @property {boolean} nests
 *
 * @typedef {{ site: Site, reader: Reader }} Position
 *
 * A frame's stay in one range.
 * @typedef {object} Stay
 * @property {Position} last
 * @property {number} line of its last hit, or 0 if the next site is a hit on any line
 * @property {Position | null} returning its return statement, while finally blocks run
 * @property {unknown} result
 * @property {{ value: unknown } | null} handling the exception that has had its hit
 * @property {number} task
 * @property {number} level
 * @property {string} shown
 */

/** @type {Frame[]} Those with a stay that are on the stack, outermost first. */
let onStack = [];
/** @type {Frame[][]} Hits nest by their depth within a thread, so frames that overlap in time are given to different tasks. */
const tasks = [[]];
let maxTasks = 1;
let nextEvicted = 0;

/** @type {(site: Site) => Mark} */
const markOf = (site) => /** @type {any} */ (site.traced);

/** @type {(stay: Stay, at: Position, phase: string, unwinds: boolean, extra: string, entry: Callable | null) => void} */
function tellStep(stay, { site, reader }, phase, unwinds, extra, entry) {
  if (mapGet(sites, site.number) === site && !isSpent(site.point)) {
    emit(/** @type {any} */ (stay), site, phase, unwinds, outbox.isFull() ? viewOfGone(site) : viewOf(site, reader, entry), extra);
  }
}

function freeTask() {
  for (let task = 1; task < maxTasks; task++) {
    if (task === tasks.length) push(tasks, []);
    if (!tasks[task]?.length) return task;
  }
  // A generator that is never finished would keep its task for ever.
  const task = 1 + (nextEvicted++ % (maxTasks - 1));
  each(/** @type {Frame[]} */ (tasks[task]), (frame) => (frame.stays = []));
  tasks[task] = [];
  return task;
}

class Frame {
  constructor() {
    /** @type {Stay[]} */
    this.stays = [];
    this.task = this.level = 0;
    this.nests = false;
    /** @type {{ value: unknown } | null} An uncaught error that came while this was a script's running top level. */
    this.suspected = null;
  }

  /**
   * Passes a site.
   * @param {number} number
   * @param {Reader} reader
   */
  at(number, reader) {
    /** @type {Site | undefined} */
    const site = mapGet(sites, number);
    if (!site || busy || isSpent(site.point) || (!this.stays.length && markOf(site).kind !== 'line')) return false;
    busy = true;
    try {
      const start = clock();
      this.pass({ site, reader }, start);
      site.point.tally.heldMs += clock() - start;
      outbox.passed(site.point.tally, clock());
    } catch {
      site.point.tally.dropped++; // the page's stack is full
    }
    return (busy = false);
  }

  /**
   * @param {Position} here
   * @param {number} now
   */
  pass(here, now) {
    const { site, reader } = here;
    const mark = markOf(site);
    const mine = filtered(this.stays, ({ last }) => last.site.point === site.point);
    const open = mine.length ? mine[0] : undefined;
    const sameLine = open !== undefined && open.line === mark.line && markOf(open.last.site).order < mark.order;
    this.suspected = null;
    if (mark.kind !== 'line' || (!sameLine && !admitsLine(site, reader, now))) {
      if (!open) return;
      tellStep(open, here, mark.kind === 'end' ? 'return' : 'leave', false, '', passFrame);
      this.drop(open);
      return;
    }
    const stay = open ?? this.begin(here, mark);
    if (!sameLine) tellStep(stay, here, open ? 'line' : 'enter', false, '', passFrame);
    stay.last = here;
    stay.line = mark.line;
    if (!mark.inHandler) stay.handling = null;
    if (mark.returns || !mark.inFinally) {
      stay.returning = mark.returns ? here : null;
      stay.result = undefined;
    }
    this.nests = mark.nests;
    if (mark.pauses) this.pauses();
    else if (!some(onStack, (frame) => frame === this)) push(onStack, this);
  }

  /**
   * @param {Position} here
   * @param {Mark} mark
   */
  begin(here, { resumable }) {
    if (!this.stays.length) {
      const outer = onStack.length ? onStack[onStack.length - 1] : undefined;
      const nests = outer && (!resumable || outer.nests) && !some(/** @type {Frame[]} */ (tasks[outer.task]), ({ level }) => level > outer.level);
      this.task = nests ? outer.task : freeTask();
      this.level = nests ? outer.level + 1 : 1;
      push(/** @type {Frame[]} */ (tasks[this.task]), this);
    }
    /** @type {Stay} */
    const stay = { last: here, line: 0, returning: null, result: undefined, handling: null, task: this.task, level: this.level, shown: '[]' };
    push(this.stays, stay);
    return stay;
  }

  /** @param {Stay} stay */
  drop(stay) {
    this.stays = filtered(this.stays, (other) => other !== stay);
    if (this.stays.length) return;
    this.pauses();
    tasks[this.task] = filtered(/** @type {Frame[]} */ (tasks[this.task]), (frame) => frame !== this);
  }

  /** The frame is about to leave the stack. */
  pauses() {
    if (some(onStack, (frame) => frame === this)) onStack = filtered(onStack, (frame) => frame !== this);
  }

  /** @param {unknown} value */
  returns(value) {
    each(this.stays, (stay) => {
      stay.returning ??= stay.last;
      stay.result = value;
    });
  }

  /**
   * @param {unknown} value
   * @param {boolean} unwinds no catch or finally of the function is left
   */
  threw(value, unwinds) {
    quietly(() => each(this.stays, (stay) => {
      const { last, handling } = stay;
      if (!handling || !same(handling.value, value)) tellStep(stay, last, 'throw', unwinds, writeNamed(last.site, '$exception', value, false), null);
      else if (unwinds) tellStep(stay, last, 'leave', true, '', null);
      stay.handling = { value };
      stay.line = 0;
      if (unwinds) this.drop(stay);
    }));
  }

  exit() {
    quietly(() => each(this.stays, (stay) => {
      const from = stay.returning ?? stay.last;
      tellStep(stay, from, 'return', false, writeResult(from.site, from.reader, stay.result, false), null);
      this.drop(stay);
    }));
  }
}

const passFrame = Frame.prototype.at;

/** Runs from a timer. A frame that still seems to be on the stack is a script's top level, which no try can enclose. */
function endTask() {
  const left = onStack;
  onStack = [];
  each(left, (frame) => frame.suspected && frame.threw(frame.suspected.value, true));
}
