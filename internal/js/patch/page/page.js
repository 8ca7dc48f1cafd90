// Sets the runtime up in a page or a worker, and takes in patched scripts and changed breakpoints.

/**
 * @typedef {Declaration & { version: number, exception: string, slots: Slot[] }} PagePoint
 * @typedef {{ version: number, points: PagePoint[] }} Settings all the breakpoints that there were at a version
 * @typedef {{ run: string, collector: string, global: string, heartbeatMs: number, maxTasks: number, maxLoaded: number }} Config
 * @typedef {{ number: number, point: string, slots: Slot[], mark: Traced | null }} PageSite
 * @typedef {{ id: string, points: PagePoint[], sites: PageSite[] }} Manifest what a patched script says of itself
 */

let settingsVersion = 0;
/** @type {string[]} */
let loadedScripts = [];

/** @type {(declared: PagePoint) => void} What a script carries may be older than what the collector has said. */
function takePoint(declared) {
  const known = mapGet(points, declared.id)?.declared.version ?? settingsVersion;
  if (declared.version > known) definePoint(declared);
}

/** @type {(settings: Settings) => void} */
function takeSettings({ version, points: all }) {
  if (version <= settingsVersion) return;
  each(all, takePoint);
  settingsVersion = version;
  mapEach(points, (/** @type {{ declared: PagePoint }} */ { declared }) => {
    if (declared.version <= version && !some(all, ({ id }) => id === declared.id)) removePoint(declared.id);
  });
}

/** What one of Vue's refs shows as, without its bookkeeping. */
class Ref {
  /** @type {unknown} */
  value;
}
/** @type {WeakMap<object, Ref>} Each keeps its Ref, since a trace takes another object for an assignment. */
const refs = new WeakMap();
const getRef = refs.get.bind(refs);
const setRef = refs.set.bind(refs);

/** @type {(value: any) => unknown} Vue answers these keys without making the reader depend on anything. */
function behindVue(value) {
  if (typeof value !== 'object' || value === null || !hasOwn(realm, '__VUE__')) return value;
  try {
    let raw = value;
    // A readonly object may wrap a reactive one.
    for (let layer = 0; layer < 2 && !lookUp(raw, '__v_raw') && raw.__v_isReadonly === !!raw.__v_isReadonly; layer++) raw = raw.__v_raw ?? raw;
    // A component's proxy logs a warning when its keys are listed.
    if (!lookUp(raw, '__isVue') && raw.__isVue === true) return raw.$.ctx;
    if (peek(raw, '__v_isRef') !== true || !hasOwn(raw, '_rawValue')) return raw;
    const shown = getRef(raw) ?? new Ref();
    shown.value = peek(raw, '_rawValue');
    setRef(raw, shown);
    return shown;
  } catch {
    return value;
  }
}

/** @type {(config: Config) => object} */
function installInPage(config) {
  maxTasks = config.maxTasks;
  unwrapped = behindVue;
  courier.start(config);
  realm.addEventListener('error', onError);
  realm.addEventListener('unhandledrejection', onRejection);
  realm.addEventListener('pagehide', () => courier.close());
  realm.addEventListener('pageshow', () => courier.reopen());
  realm.addEventListener('visibilitychange', () => outbox.closing || courier.tick());
  const runtime = {
    __proto__: null,
    takeSettings,
    /** @param {Manifest} manifest */
    load({ id, points: own, sites: places }) {
      each(own, takePoint);
      each(places, ({ number, point, slots, mark }) => mapGet(sites, number) || defineSite(point, number, 0, slots, mark));
      let excess = loadedScripts.length + 1 - config.maxLoaded;
      loadedScripts = filtered(loadedScripts, (other) => other !== id && excess-- <= 0);
      push(loadedScripts, id);
      courier.tell();
      return { hit, frame: () => new Frame(), top: new Frame() };
    },
  };
  defineProperty(realm, config.global, /** @type {PropertyDescriptor} */ ({ __proto__: null, value: runtime }));
  return runtime;
}
