// Its exception passes a finally, which is no place that V8 reports, and ends the program.
function inner(box) {
  try {
    return box.missing.field;
  } finally {
    box.closed = true;
  }
}

function outer() {
  const box = {}; // outer
  inner(box); // outer end
}

outer();
