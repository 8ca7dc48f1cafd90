// The bounded buffer of records, and when it is sent. It sets no timers: the receiver's acknowledgement fetches what
// has been held back.

const batchText = 1 << 16;
const batchMs = 50;
/** Bounds both what waits here and what the receiver has not acknowledged, in characters. */
const maxPendingText = 4 << 20;

/** The passes of one point since its last record. */
class Tally {
  /** @param {string} id */
  constructor(id) {
    this.id = quote(id);
    this.listed = false;
    this.false = this.limited = this.dropped = this.failed = this.unscoped = this.heldMs = 0;
    this.failure = '';
  }

  /** @param {string} hit */
  take(hit) {
    const entry = `{"bp":${this.id},"false":${this.false},"limited":${this.limited},"dropped":${this.dropped},"failed":${this.failed},` +
      `"unscoped":${this.unscoped},"failure":${quote(this.failure)},"held":${this.heldMs * 1000},"hit":${hit}}`;
    this.false = this.limited = this.dropped = this.failed = this.unscoped = this.heldMs = 0;
    this.failure = '';
    return entry;
  }
}

const outbox = {
  /** @type {(batch: string) => void} */
  transport: () => {},
  entries: '',
  /** @type {Tally[]} */
  tallies: [],
  /** Characters, since the start. */
  sent: 0,
  acknowledged: 0,
  periodEnds: 0,
  /** Each hit goes at once, so that none is lost when the process is killed. It suits a transport that costs little. */
  eager: false,
  /** The receiver will call flush soon. */
  awaited: false,
  /** The program is ending, so nothing may wait. */
  closing: false,

  isFull() {
    return this.entries.length >= maxPendingText;
  },

  /**
   * @param {Tally} tally
   * @param {string} hit the JSON of a record.Hit
   */
  add(tally, hit) {
    if (hit.length > maxPendingText) tally.dropped++;
    else this.entries += ',' + tally.take(hit);
  },

  /**
   * Ends a pass.
   * @param {Tally} tally
   * @param {number} now
   */
  passed(tally, now) {
    if (!tally.listed) push(this.tallies, tally);
    tally.listed = true;
    const due = now >= this.periodEnds || !this.awaited || this.entries.length >= (this.eager ? 1 : batchText);
    if (!this.closing && (!due || this.sent - this.acknowledged >= maxPendingText)) return;
    this.periodEnds = now + batchMs;
    this.send();
  },

  send() {
    let entries = this.entries;
    const { tallies } = this;
    this.entries = '';
    this.tallies = [];
    each(tallies, (tally) => {
      tally.listed = false;
      if (tally.false + tally.limited + tally.dropped + tally.failed + tally.unscoped > 0) entries += ',' + tally.take('null');
    });
    if (!entries) return;
    this.sent += entries.length;
    this.awaited = true;
    const { transport } = this;
    transport(`{"sent":${this.sent},"entries":[${slice(entries, 1)}]}`);
  },

  /** @param {number} received the `sent` of the last batch that has been taken */
  flush(received) {
    this.acknowledged = max(this.acknowledged, min(received, this.sent));
    this.awaited = false;
    this.send();
  },
};
