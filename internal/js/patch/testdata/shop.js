function factorial(n) { // factorial
  if (n < 2) return 1
  return n * factorial(n - 1)
} // /factorial
function sum(list) { // loops
  let total = 0
  for (const item of list) {
    if (item < 0) continue
    total += item
  }
  for (let i = 0; i < 1; i++)
    total *= 2
  list.length = 0
} // /loops
function doubled(list) {
  const out = list.map((x) => x * 2) // callback /callback
  return out
}
function guarded(text) { // throws
  try {
    JSON.parse(text)
  } catch {
    throw 'bad'
  } finally {
    text = 'done'
  }
} // /throws
const cents = (price) => price * 100 // awaits
async function order(price) {
  const paid = await cents(price)
  return paid
} // /awaits
function* count() { // yields
  yield 1
  yield 2
} // /yields
function branch(a) {
  if (a > 0) { // leaves /leaves
    a = 1
  } else if (a < -5) // elseif
    a = -1 // bare
  switch (a) {
    case -1: // case
      return [
        a,
        a + 1, // part /part
      ]
  }
}
class Till {
  #cash = 5
  open() {
    const item = 'outer'
    for (const item of [1]) // shadow
      this.#cash += item
    let later = 1 // early
    while (later < 3) later++ // head
  }
}
factorial(2)
sum([-1, 2])
doubled([3, 4])
try { guarded('') } catch {}
branch(1), branch(-9)
new Till().open()
for (const first of count()) break
globalThis.result = Promise.all([order(1), order(2)])
