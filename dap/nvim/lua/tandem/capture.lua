-- Declares captures, as the log message of an ordinary nvim-dap breakpoint.
local text = require('tandem.text')

local M = {}

local NESTING = { ['('] = 1, ['['] = 1, ['{'] = 1, [')'] = -1, [']'] = -1, ['}'] = -1 }

---Splits at commas outside brackets and quotes, as the adapter does.
---@param list string
---@return string[]? expressions nil if a bracket or quote is unmatched, which would swallow the next expression
local function split(list)
  local expressions, start, depth, escaped = {}, 1, 0, false
  local quote ---@type string?
  for at, char in (list .. ','):gmatch('()(.)') do
    if quote then
      quote = (escaped or char ~= quote) and quote or nil
      escaped = not escaped and char == '\\'
    elseif char == '"' or char == "'" or char == '`' then
      quote = char
    elseif char == ',' and depth == 0 then
      table.insert(expressions, vim.trim(list:sub(start, at - 1)))
      start = at + 1
    else
      depth = depth + (NESTING[char] or 0)
    end
  end
  return start > #list + 1 and vim.tbl_filter(function(expression) return expression ~= '' end, expressions) or nil
end

---Adds expressions to a log message, each once. A message of text keeps its text.
---@param message? string
---@param list string expressions, with commas between
---@return string? message
---@return string? problem
function M.extend(message, list)
  local added = split(list)
  if not added then
    return nil, 'a bracket or quote is unmatched in ' .. list
  elseif #added == 0 then
    return nil, 'nothing to capture; put the cursor on a name, select an expression, or give some: :TandemCapture a, b.c'
  end
  message = vim.trim(message or '')
  local declared = message == '' and '' or (message .. ' '):match('^@capture%s(.*)')
  if not declared then
    for _, expression in ipairs(added) do
      if not message:find('{' .. expression .. '}', 1, true) then
        message = ('%s %s={%s}'):format(message, expression:gsub('[{}]', '\\%0'), expression)
      end
    end
    return message
  end
  local all = split(declared)
  if not all then
    return nil, 'a bracket or quote is unmatched in this line\'s log message: ' .. message
  end
  for _, expression in ipairs(added) do
    if not vim.list_contains(all, expression) then
      table.insert(all, expression)
    end
  end
  return '@capture ' .. table.concat(all, ', ')
end

---@param from string a mark
---@param to string
---@param mode string
---@return string expression
---@return integer line
local function selected(from, to, mode)
  local lines = vim.fn.getregion(vim.fn.getpos(from), vim.fn.getpos(to), { type = mode })
  return table.concat(vim.tbl_map(vim.trim, lines), ' '), math.min(vim.fn.line(from), vim.fn.line(to))
end

---What a command means: its arguments, else the selection, else the expression that ends under the cursor.
---@param command { args: string, range: integer, line1: integer, line2: integer }
---@return string list
---@return integer line
function M.meant(command)
  local mode = vim.fn.mode()
  if command.args ~= '' then
    return command.args, command.line1
  elseif mode:match('^[vV\22]') then -- a <Cmd> mapping stays in visual mode
    vim.cmd.normal({ vim.keycode('<Esc>'), bang = true })
    return selected("'<", "'>", mode)
  elseif command.range == 2 and command.line1 == vim.fn.line("'<") and command.line2 == vim.fn.line("'>") then
    return selected("'<", "'>", vim.fn.visualmode())
  end
  local word = command.range == 0 and vim.fn.expand('<cexpr>') or ''
  return word:match('[%w_\128-\255]') and word or '', command.line1
end

---@param list string
---@param line integer in the current buffer
function M.declare(list, line)
  local buffer = vim.api.nvim_get_current_buf()
  if vim.bo.buftype ~= '' or vim.api.nvim_buf_get_name(buffer) == '' then
    text.complain('a capture belongs in a source file, and this buffer is none')
    return
  end
  local existing = require('dap.breakpoints').get(buffer)[buffer] or {}
  local old = vim.iter(existing):find(function(breakpoint) return breakpoint.line == line end) or {}
  local message, problem = M.extend(old.logMessage, list)
  if problem then
    text.complain(problem)
    return
  end
  -- nvim-dap sets breakpoints only at the cursor.
  local view = vim.fn.winsaveview()
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  require('dap').set_breakpoint(old.condition, old.hitCondition, message)
  vim.fn.winrestview(view)
  local stopped = old.line and (old.logMessage or '') == ''
  text.notify(('line %d: %s%s'):format(line, message, stopped and ' (it no longer stops)' or ''))
end

return M
