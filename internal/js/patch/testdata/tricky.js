// Code whose meaning a careless insertion would change. All that it sees goes into the result.
var seen = []
function see(...values) { seen.push(values); return values[0] }
function attempt(run) { try { return run() } catch (error) { return error.name } }

function strict() {
  'use strict'
  return this
}
see(strict() === undefined, strict.length, strict.name, hoisted())
function hoisted(a, b = () => a) {
  return inner() + typeof later
  function inner() { return 1 }
  var later
}
function aliased(a) {
  arguments[0] = 2
  return a
}
see(aliased(1))

const named = {
  arrow:
    () => 1,
  wrapped:
    (function () {}),
  shape:
    class {},
  sequence: (0,
    function () {}),
  self() { return this === named },
}
let assigned
assigned =
  () => {}
assigned &&=
  (() => {})
const maker = () => function () {}
function makesArrow() {
  return () => {}
}
see(Object.values(named).map((f) => f.name), assigned.name, maker().name, makesArrow().name)
see((
  named.self
)(), (
  (named?.self)
)?.(), (
  named.self
)``, typeof (
  undeclared
), delete (
  named.arrow
), 'arrow' in named)

let n = 0, m, rest
;(
  n
)++
;(
  m
) = 5
;[
  m,
  named.x = see('default'),
  ...rest
] = [1, undefined, 3]
;({
  k:
    m,
  j = see('j'),
} = { k: 7 })
for (
  named.key
  of
  [1, 2]
) see(named.key)
m = 1 +
  n++
[1].length
see(n, m, rest, j)
function unterminated(a) {
  let f = () => a++
  (see)('next')
  if (f()) return a++
  (see)('never')
  return
  a
}
see(unterminated(1), unterminated(0))

function control(list) {
  outer:
  for (const a of list)
    inner: for (const b in list) {
      if (a === 1) continue outer
      else if (b === '1')
        continue
      else
        if (a === 3) break outer
      see(a, b)
    }
  block: {
    if (list) break block
    see('never')
  }
  let i = 0
  do i++
  while (i < 2) see(i)
  while (i--);
  const closures = []
  for (let j = 0;
    j < 2;
    j++) closures.push(() => j)
  switch (list.length) {
    case see(1):
    default:
      see('default')
    case 9: {
      see('through')
    }
  }
  if (!list) if (i) see('a'); else see('b')
  with ({ i: 'with' }) see(i)
  return closures.map((f) => f())
}
see(control([1, 2, 3]))

function overriding() {
  for (const round of [1, 2]) {
    try {
      try { return see('first') } finally { if (round === 1) continue }
    } finally {
      see('finally')
    }
  }
}
function rethrowing() {
  try { null.x } catch ({ name }) { throw new RangeError(name) } finally { see('last') }
}
see(overriding(), attempt(rethrowing), attempt(() => { early; let early }))

class Base { constructor() { this.made = new.target.name } greet() { return 'base' } }
class Derived extends
  Base {
  #own =
    see('field')
  static count =
    1
  static {
    this.count++
  }
  [
    see('key')
  ]() { return 1 }
  constructor() {
    const before = attempt(() => this)
    super()
    see(before, this.made, this.#own &&
      #own in this)
  }
  greet() {
    return (() =>
      super.greet())()
  }
  get watched() { return see('getter') }
}
see(new Derived().greet(), Derived.count)
const tag = (strings) => strings.raw.join('|')
see(tag`a${
  1
}b`, 2 **
  -1, null ??
  3, new (
  Base)().made)
'ab'.match(/(a)/)
see(RegExp.$1)

function* numbers() {
  try {
    see(
      yield 1)
    yield* [2,
      3]
  } finally {
    yield 'closing'
  }
}
const walk = numbers()
see(walk.next(), walk.next('sent'), walk.next(), walk.return(4), walk.next())
const copy = new Function('return ' + function (a) {
  for (const b of [1]) a += b
  return a
})()
see(copy(1))

async function* ticks() { yield 1; return await 2 }
async function racing(name) {
  see(name, await name)
  for await (const tick of ticks()) see(name, tick)
  try { await Promise.reject(name) } catch { see('caught') }
  return see(await(name) +
    await await 1)
}
let clock = Promise.resolve()
for (let tick = 0; tick < 20; tick++) clock = clock.then(() => see(tick))
globalThis.result = Promise.all([racing('a'), (async () =>
  racing('b'))(), clock]).then(() => seen)
if (seen) 'completion'
var last = 1
