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
