-- Asks the person what to debug. Each prompt answers nil when there is nothing to go on with.
local binary = require('tandem.binary')
local text = require('tandem.text')

local M = {}

local MAX_NAME_BYTES = 100

---@param process tandem.Process
---@return string
local function describe(process)
  local name = text.printable(text.clip(process.name, MAX_NAME_BYTES))
  return ('%d %s%s'):format(process.pid, name, process.attachable and '' or ' (cannot attach)')
end

---@param runtime string
---@param answer fun(pid: integer?)
function M.process(runtime, answer)
  ---@param problem string
  local function refuse(problem)
    text.complain(problem)
    answer(nil)
  end
  binary.run({ 'processes', '--json' }, function(output, problem)
    local decoded, listing = pcall(vim.json.decode, output)
    if not decoded then
      refuse(problem or 'tandem processes printed no JSON; run :checkhealth tandem')
      return
    end
    ---@type tandem.Process[]
    local processes = vim.tbl_filter(function(process) return process.runtime == runtime end, listing.processes)
    if #processes == 0 then
      refuse(('no %s process is running'):format(runtime))
      return
    end
    table.sort(processes, function(a, b) return a.attachable == b.attachable and a.pid > b.pid or a.attachable and not b.attachable end)
    vim.ui.select(processes, { prompt = 'Attach to', format_item = describe }, function(process)
      if process and not process.attachable then
        refuse(('cannot attach to %d: %s'):format(process.pid, process.reason))
        return
      end
      answer(process and process.pid)
    end)
  end)
end

---@param name string
---@return boolean
local function exists(name)
  return vim.fn.filereadable(name) == 1
end

---The tests of the build in the current folder; only this file's, if it is a test.
---@return string
local function jvm_tests()
  local class = vim.fn.expand('%:p'):find('[/\\]src[/\\]test[/\\]') and vim.fn.expand('%:t:r')
  if exists('pom.xml') then
    return (exists('mvnw') and './mvnw' or 'mvn') .. ' test' .. (class and ' -Dtest=' .. class or '')
  elseif vim.iter({ 'build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts' }):any(exists) then
    return (exists('gradlew') and './gradlew' or 'gradle') .. ' test' .. (class and ' --tests ' .. class or '')
  end
  return ''
end

---@return string
local function python_tests()
  local name, path = vim.fn.expand('%:t'), vim.fn.expand('%:.')
  local is_test = name:match('^test_.*%.py$') or name:match('_test%.py$')
  return 'python -m pytest' .. (is_test and ' ' .. (path:find("[%s']") and '"' .. path .. '"' or path) or '')
end

---@return string
local function node_tests()
  if not exists('package.json') then
    return 'node --test'
  end
  return (exists('pnpm-lock.yaml') and 'pnpm' or exists('yarn.lock') and 'yarn' or 'npm') .. ' test'
end

local SUGGESTIONS = { jvm = jvm_tests, python = python_tests, node = node_tests }

---@param runtime string
---@param answer fun(command: string?)
function M.test_command(runtime, answer)
  vim.ui.input({ prompt = 'Test command: ', default = SUGGESTIONS[runtime]() }, function(command)
    answer(command and command:match('%S') and command)
  end)
end

return M
