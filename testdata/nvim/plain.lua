-- Debugs walk.Walk with plain nvim-dap: stops at a line, steps over it, and prints the line and a value.
-- Arguments: nvim-dap's folder, the tandem binary, the classes, the source file, the line.
local plugin, binary, classes, file, line = unpack(arg)
vim.opt.runtimepath:prepend(plugin)
local dap = require('dap')

local function await(what, ready)
  assert(vim.wait(60000, ready, 10), 'gave up waiting for ' .. what)
end

local function stoppedLine()
  local session = dap.session()
  return session and session.stopped_thread_id and session.current_frame and session.current_frame.line
end

dap.adapters.tandem = { type = 'executable', command = binary, args = { 'dap' } }
vim.cmd.edit(vim.fn.fnameescape(file))
vim.api.nvim_win_set_cursor(0, { tonumber(line), 0 })
dap.toggle_breakpoint()
dap.run({ type = 'tandem', request = 'launch', name = 'Walk', mainClass = 'walk.Walk', classPaths = { classes } })
await('the breakpoint', function() return stoppedLine() == tonumber(line) end)

dap.step_over()
await('the step', function() return (stoppedLine() or 0) > tonumber(line) end)

local answer
dap.session():evaluate('first * 7', function(failure, reply) answer = failure and tostring(failure) or reply.result end)
await('the value', function() return answer ~= nil end)
io.stdout:write(('line %d, value %s\n'):format(stoppedLine(), answer))

dap.terminate()
await('the end', function() return dap.session() == nil end)
