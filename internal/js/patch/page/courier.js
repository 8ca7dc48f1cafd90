// Takes the outbox's batches to the collector. Each is kept until it is acknowledged, and its number tells the
// collector whether it has it already. These files share the scope of the probe's runtime, and follow its rules.

const tickMs = 100;
/** In characters, each of which can take three bytes. */
const maxPostText = 340_000;
const maxHitText = 256 << 10;
/** Browsers take 64 KiB in all from a page that is closing. */
const beaconBytes = 60_000;
/** After so many failures the run has probably ended, and a browser logs each in its console. */
const maxFailures = 4;
const retryMs = 30_000;

const { fetch: nativeFetch, setTimeout: startTimer, clearTimeout: stopTimer, queueMicrotask: soon, location: address, document: page } = realm;
const { parse: parseJSON } = JSON;
const { Response: NativeResponse, Blob: NativeBlob, AbortSignal: NativeSignal } = realm;
const responseText = NativeResponse && uncurry(NativeResponse.prototype.text);
const sendBeacon = realm.navigator?.sendBeacon?.bind(realm.navigator);

/**
 * @typedef {object} Parcel
 * @property {number} sent the batch's number
 * @property {string} batch
 * @property {string} lost a batch of that number which counts its hits as dropped
 *
 * @typedef {{ acknowledged: number, stop: boolean, settings: Settings | null }} Answer
 */

const courier = {
  url: '',
  heartbeatMs: 0,
  /** The members that every report begins with. */
  head: '',
  /** @type {Parcel[]} */
  parcels: [],
  queuedText: 0,
  /** @type {Map<string, number>} The hits of each point in the outbox. */
  packed: new NativeMap(),
  /** @type {unknown} */
  timer: null,
  dueAt: Infinity,
  posting: false,
  /** Something other than a batch is to be told. */
  news: true,
  failures: 0,
  stopped: false,
  beaconRoom: beaconBytes,
  beaconDue: false,

  /** @param {Config} config */
  start({ run, collector, heartbeatMs }) {
    const id = realm.crypto ? realm.crypto.getRandomValues(new Uint32Array(3)).join('') : wallClock();
    this.url = address.origin + collector;
    this.heartbeatMs = heartbeatMs;
    this.head = `{"run":${quote(run)},"page":"${id}","path":${quote(cut(address.pathname, 200))},"worker":${!page}`;
    outbox.transport = (batch) => this.accept(batch);
    outbox.isFull = () => this.queuedText >= maxPendingText;
    outbox.add = (tally, hit) => {
      if (hit.length > maxHitText) tally.dropped++;
      else {
        mapSet(this.packed, tally.id, (mapGet(this.packed, tally.id) ?? 0) + 1);
        outbox.entries += ',' + tally.take(hit);
      }
    };
    this.wake(0);
  },

  /** @param {string} batch */
  accept(batch) {
    let lost = '';
    mapEach(this.packed, (/** @type {number} */ count, /** @type {string} */ id) => (lost += `,{"bp":${id},"dropped":${count}}`));
    this.packed = new NativeMap();
    push(this.parcels, { sent: outbox.sent, batch, lost: `{"sent":${outbox.sent},"entries":[${slice(lost, 1)}]}` });
    this.queuedText += batch.length;
    this.regulate();
    if (outbox.closing) this.beaconSoon();
    else if (!this.failures && !this.posting && clock() > this.dueAt + tickMs) this.post(); // the page may be in an endless loop
    else if (!this.failures) this.wake(tickMs);
    else if (this.dueAt === Infinity) this.wake(retryMs);
  },

  /** While the queue is full, the outbox keeps counting and hands nothing over. */
  regulate() {
    outbox.acknowledged = outbox.isFull() ? -Infinity : outbox.sent;
  },

  /** @param {number} delay the longest wait for the next report */
  wake(delay) {
    if (this.stopped || clock() + delay >= this.dueAt) return;
    stopTimer(this.timer);
    this.dueAt = clock() + delay;
    this.timer = startTimer(() => this.tick(), delay);
  },

  tell() {
    this.news = true;
    this.wake(tickMs);
  },

  tick() {
    this.dueAt = Infinity;
    endTask();
    if (this.posting || outbox.closing) return;
    if (!outbox.isFull()) outbox.send();
    outbox.awaited = false;
    stopTimer(this.timer);
    this.dueAt = Infinity;
    this.post();
  },

  /** @param {string} batches each after a comma */
  report(batches) {
    return `${this.head},"closing":${outbox.closing},"hidden":${page?.hidden === true},"version":${settingsVersion},` +
      `"loaded":${jsonList(loadedScripts, (id) => quote(id))},"batches":[${slice(batches, 1)}]}`;
  },

  async post() {
    let batches = '';
    some(this.parcels, ({ batch }) => {
      const full = batches !== '' && batches.length + batch.length > maxPostText;
      if (!full) batches += ',' + batch;
      return full;
    });
    this.posting = true;
    this.news = false;
    try {
      const signal = NativeSignal?.timeout?.(retryMs);
      const response = await nativeFetch(this.url, { __proto__: null, method: 'POST', body: this.report(batches), credentials: 'same-origin', signal });
      const { status } = response;
      if (status === 200) this.answered(parseJSON(await responseText(response)));
      else if (status === 429 || status >= 500) this.failures++;
      else this.stop();
    } catch {
      this.failures++;
    }
    this.posting = false;
    const more = this.parcels.length > 0 || outbox.tallies.length > 0 || this.news;
    if (!this.failures) this.wake(more ? tickMs : this.heartbeatMs);
    else if (this.failures < maxFailures) this.wake(tickMs * 4 ** this.failures);
    else if (more) this.wake(retryMs);
  },

  /** @param {Answer} answer */
  answered({ acknowledged, stop, settings }) {
    this.failures = 0;
    this.parcels = filtered(this.parcels, ({ sent }) => sent > acknowledged);
    this.queuedText = 0;
    each(this.parcels, ({ batch }) => (this.queuedText += batch.length));
    this.regulate();
    if (stop) this.stop();
    else if (settings) takeSettings(settings);
  },

  stop() {
    this.stopped = true;
    takeSettings({ version: Infinity, points: [] });
    this.parcels = [];
  },

  /** The page's own listeners of pagehide come after this one, and their hits follow in beacons of their own. */
  close() {
    if (!sendBeacon || this.stopped) return;
    outbox.closing = true;
    this.beaconRoom = beaconBytes;
    outbox.send();
    this.beacon();
  },

  /** The page has come back from the browser's cache, or into view. */
  reopen() {
    outbox.closing = false;
    this.wake(0);
  },

  beaconSoon() {
    if (this.beaconDue) return;
    this.beaconDue = true;
    soon(() => this.beaconDue && this.beacon());
  },

  /** Each has all that is unacknowledged, since they may arrive in any order. What does not fit is counted as dropped. */
  beacon() {
    this.beaconDue = false;
    /** @type {(text: string) => number} */
    const sizeOfText = (text) => new NativeBlob([text]).size;
    let room = (this.beaconRoom * 3) / 4;
    let batches = '';
    each(this.parcels, ({ batch, lost }) => {
      const fits = batch.length <= room && sizeOfText(batch) <= room;
      room -= sizeOfText(fits ? batch : lost);
      batches += ',' + (fits ? batch : lost);
    });
    const report = this.report(batches);
    this.beaconRoom -= sizeOfText(report);
    sendBeacon(this.url, report);
  },
};
