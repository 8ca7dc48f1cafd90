// Two calls that overlap, in a browser, once a debugger has set go.
let go = false;

async function load(name, ready) {
  let size = name.length; // load
  size += await ready;
  return size; // load end
}

const timer = setInterval(async () => {
  if (!go) return; // wait
  clearInterval(timer);
  const fast = Promise.resolve(10);
  await Promise.all([load('slow', fast.then(() => 20)), load('a', fast)]);
  document.title = 'Done'; // done
}, 10);
