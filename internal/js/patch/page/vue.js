// What Vue's objects show as: their state, read so that Vue neither tracks it nor warns of it.

class Ref {}
class Component {}

/** @type {WeakMap<object, any>} Each object keeps its view, since a trace takes another object for an assignment. */
const vueViews = new WeakMap();
const getVueView = vueViews.get.bind(vueViews);
const setVueView = vueViews.set.bind(vueViews);

/** @type {(shown: object, Kind: new () => object) => any} */
function vueViewOf(shown, Kind) {
  if (!getVueView(shown)) setVueView(shown, new Kind());
  return getVueView(shown);
}

/** @type {(value: any) => any} Vue answers these keys without making the reader depend on anything. */
function rawOf(value) {
  let raw = value;
  // A readonly object may wrap a reactive one.
  for (let layer = 0; layer < 2 && !lookUp(raw, '__v_raw') && raw.__v_isReadonly === !!raw.__v_isReadonly; layer++) raw = raw.__v_raw ?? raw;
  return raw;
}

/** @type {(instance: any) => object} Its context has a getter for each of its data and props, and those have the values. */
function componentView(instance) {
  const view = vueViewOf(instance, Component);
  const exposed = instance.setupState.__isScriptSetup ? {} : instance.setupState;
  // As in Vue, a later part hides the names of an earlier one.
  each([instance.ctx, instance.props, instance.data, exposed], (part) => {
    const raw = rawOf(part);
    each(enumerableKeys(raw), (key) => defineProperty(view, key, /** @type {PropertyDescriptor} */ ({ __proto__: null, ...describe(raw, key), configurable: true })));
  });
  return view;
}

/** @type {(value: any) => unknown} */
function behindVue(value) {
  if (typeof value !== 'object' || value === null || !hasOwn(realm, '__VUE__')) return value;
  try {
    const raw = rawOf(value);
    if (!lookUp(raw, '__isVue') && raw.__isVue === true) return componentView(raw.$);
    if (!hasOwn(raw, '_rawValue') || peek(raw, '__v_isRef') !== true) return raw;
    const view = vueViewOf(raw, Ref);
    view.value = peek(raw, '_rawValue');
    return view;
  } catch {
    return value;
  }
}
