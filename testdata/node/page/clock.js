const loadedAfter = sessionStorage.visit; // first

function start(visit) {
  setInterval(() => {
    document.title = `visit ${visit}`; // tick
  }, 20);
}
