-- Registers the adapter and its configurations with nvim-dap. What the user has defined stays.
local binary = require('tandem.binary')
local prompts = require('tandem.prompts')
local text = require('tandem.text')

local M = {}

local JAVASCRIPT = { 'javascript', 'javascriptreact', 'typescript', 'typescriptreact' }
local RUNTIMES = {
  { name = 'jvm', process = 'a JVM', filetypes = { 'java', 'kotlin' } },
  { name = 'python', process = 'a Python process', filetypes = { 'python' } },
  { name = 'node', process = 'a Node.js process', filetypes = JAVASCRIPT },
}

---@param start fun(adapter: table)
local function adapter(start)
  local path, problem = binary.find()
  if problem then
    text.notify(problem, vim.log.levels.ERROR)
    return
  end
  -- nvim-dap warns after 4 s without an answer to the launch, but that may include a build.
  start({ type = 'executable', command = path, args = { 'dap' }, options = { initialize_timeout_sec = 120 } })
end

---Makes an attribute that nvim-dap waits for.
---@param prompt fun(answer: fun(value: any))
---@return fun(): thread
local function asking(prompt)
  return function()
    return coroutine.create(function(waiting)
      prompt(function(value) coroutine.resume(waiting, value or require('dap').ABORT) end)
    end)
  end
end

---@param session string an id, or "auto"
---@return table
function M.joining(session)
  return { type = 'tandem', request = 'attach', name = 'Tandem: join the session', session = session }
end

---@param dap table nvim-dap
---@param filetype string
---@param configuration table
local function offer(dap, filetype, configuration)
  local offered = dap.configurations[filetype] or {}
  dap.configurations[filetype] = offered
  if not vim.iter(offered):any(function(other) return other.name == configuration.name end) then
    table.insert(offered, configuration)
  end
end

---@param dap table nvim-dap
---@param configurations boolean whether to offer Tandem's
function M.register(dap, configurations)
  dap.adapters.tandem = dap.adapters.tandem or adapter
  -- Otherwise nvim-dap resumes a second thread that stops, even one that an agent is reading.
  dap.defaults.tandem.auto_continue_if_many_stopped = false
  if not configurations then
    return
  end
  offer(dap, 'java', { type = 'tandem', request = 'launch', name = 'Tandem: launch this file', mainClass = '${file}' })
  for _, filetype in ipairs({ 'python', unpack(JAVASCRIPT) }) do
    offer(dap, filetype, { type = 'tandem', request = 'launch', name = 'Tandem: launch this file', program = '${file}' })
  end
  for _, runtime in ipairs(RUNTIMES) do
    local command = asking(function(answer) prompts.test_command(runtime.name, answer) end)
    local process = asking(function(answer) prompts.process(runtime.name, answer) end)
    for _, filetype in ipairs(runtime.filetypes) do
      offer(dap, filetype, { type = 'tandem', request = 'launch', name = 'Tandem: run tests', runtime = runtime.name, command = command })
      offer(dap, filetype, { type = 'tandem', request = 'attach', name = 'Tandem: attach to ' .. runtime.process, processId = process })
      offer(dap, filetype, M.joining('auto'))
    end
  end
end

return M
