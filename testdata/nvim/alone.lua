-- Tests the parts of dap/nvim that need no nvim-dap. Run it with that folder on the runtime path.
local Hits = require('tandem.hits')
local capture = require('tandem.capture')
local text = require('tandem.text')
local value = require('tandem.value')

local function equal(got, wanted)
  assert(vim.deep_equal(got, wanted), debug.traceback(('got %s, want %s'):format(vim.inspect(got), vim.inspect(wanted)), 2))
end

equal(text.printable('a\nb\t%s|\0\27[0m\u{9b}é'), [[a\nb\t%s|\u0000\u001b[0m\u009bé]])
equal(text.clip('aéé', 2), 'a… (4 more bytes)')
equal(text.clip('aé', 3), 'aé')

for json, wanted in pairs({
  ['{"kind":"primitive","type":"long","value":"-9223372036854775808"}'] = '-9223372036854775808',
  ['{"kind":"primitive","type":"long","value":9007199254740991}'] = '9007199254740991',
  ['{"kind":"primitive","type":"double","value":0.30000000000000004}'] = '0.30000000000000004',
  ['{"kind":"primitive","type":"float","value":0.1}'] = '0.1',
  ['{"kind":"primitive","type":"double","value":-0.0}'] = '-0.0',
  ['{"kind":"primitive","type":"double","value":"NaN"}'] = 'NaN',
  ['{"kind":"primitive","type":"boolean","value":false}'] = 'false',
  ['{"kind":"primitive","type":"char","value":"\'"}'] = [['\'']],
  ['{"kind":"string","type":"java.lang.String","value":"\\\\n\\n\\"%1"}'] = [["\\n\n\"%1"]],
  ['{"kind":"primitive","type":"number","value":1.5}'] = '1.5',
  ['{"kind":"primitive","type":"number","value":1e+300}'] = '1e+300',
  ['{"kind":"primitive","type":"bool","value":false}'] = 'False',
  ['{"kind":"string","type":"str","value":"1"}'] = '"1"',
  ['{"kind":"null","type":"undefined"}'] = 'undefined',
  ['{"kind":"null","type":"a.B"}'] = 'null',
  ['{"kind":"toString","type":"a.B","toStringValue":"<a.B@1>","totalElements":3,"note":"proxy"}'] = '<a.B@1> size=3 (proxy)',
  ['{"kind":"array","type":"a.B[]","elements":[{"kind":"null"}],"totalElements":3}'] = '[null, … 2 more]',
  ['{"kind":"map","entries":[{"key":{"kind":"enum","value":"RED"},"value":{"kind":"null"}}],"totalElements":1}'] = '{RED=null}',
  ['{"kind":"object","type":"a.B","fields":{"y":{"kind":"null"},"x":{"kind":"null"}}}'] = 'B{x=null, y=null}',
}) do
  equal(value.summary({ captures = { { expr = 'v', value = vim.json.decode(json) } } }), 'v=' .. wanted)
end
equal(value.summary({ captures = { { expr = 'a.b', nullBreakAt = 'a' }, { expr = 'c', error = 'no c' } } }), 'a.b=<a is null>, c=<no c>')
local long = { kind = 'string', type = 'java.lang.String', value = ('é'):rep(500) .. '...(9000 chars)' }
equal(value.summary({ captures = { { expr = 'v', value = long } } }), ('v="%s…(cut)…%s...(9000 chars)"'):format(('é'):rep(224), ('é'):rep(17)))
equal(value.summary({ message = 'one\ntwo', captures = {} }), [[one\ntwo]])

equal(capture.extend(nil, 'a, f(b, c)'), '@capture a, f(b, c)')
equal(capture.extend('@capture a, m.get("\\",)")', 'm.get("\\",)"), a, n % 2 | 1'), '@capture a, m.get("\\",)"), n % 2 | 1')
equal(capture.extend('total {a}', 'a, b % 2'), 'total {a} b % 2={b % 2}')
equal(capture.extend('@captured', 'new int[]{1}'), '@captured new int[]\\{1\\}={new int[]{1}}')
equal({ capture.extend('@capture a', 'f(b') }, { nil, 'a bracket or quote is unmatched in f(b' })
equal(select(2, capture.extend(nil, ' , ')):match('^nothing to capture'), 'nothing to capture')

local meant
vim.api.nvim_create_user_command('Meant', function(command) meant = { capture.meant(command) } end, { nargs = '?', range = true })
vim.keymap.set('x', 'Q', '<Cmd>Meant<CR>')
vim.api.nvim_buf_set_lines(0, 0, -1, true, { 'sum(order.café,', '    count);' })
for typed, wanted in pairs({
  ['gg0fc:Meant<CR>'] = { 'order.café', 1 },
  ['gg0fovt,:Meant<CR>'] = { 'order.café', 1 },
  ['gg0vjf)Q'] = { 'sum(order.café, count)', 1 },
  ['gg:2Meant a % 2 | b<CR>'] = { 'a % 2 | b', 2 },
  ['G$:Meant<CR>'] = { '', 2 },
}) do
  vim.api.nvim_feedkeys(vim.keycode(typed), 'tx', false)
  equal({ typed, meant }, { typed, wanted })
end

local function hit(id, breakpoint, ordinal)
  return { hitId = id, breakpointId = breakpoint, hitOrdinal = ordinal, className = 'a.B', line = 3, threadName = 'a\nb', captures = {} }
end
local hits = Hits.new()
for id = 2, 701 do
  hits:add(hit(id, 'hot', id - 1))
end
hits:add(hit(700, 'hot', 699))
hits:add(hit(2, 'hot', 1))
hits:add(hit(1, 'rare', 1))
local rows, total = hits:rows()
equal({ #rows, total, rows[1].text, rows[2].id, rows[#rows].id }, { 501, 701, [[a.B:3 rare #1 [a\nb] ]], 202, 701 })
equal(#hits:rows('rare'), 1)
for id = 1001, 1100 do
  hits:add(hit(id, 'bp-' .. id, 1))
end
rows, total = hits:rows()
equal({ #rows, total }, { 100, 801 })
