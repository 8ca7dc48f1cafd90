-- Writes captured values on one line, in the notation of the debug console.
local text = require('tandem.text')

local M = {}

local MAX_VALUE_BYTES = 500
local FRACTIONAL = { double = true, float = true, ['java.lang.Double'] = true, ['java.lang.Float'] = true }
local QUOTES = {
  ['java.lang.String'] = '"',
  ['java.lang.StringBuilder'] = '"',
  ['java.lang.StringBuffer'] = '"',
  ['java.lang.Character'] = "'",
  char = "'",
  str = '"',
  string = '"',
}
local NULL_WORDS = { NoneType = 'None', undefined = 'undefined' }

---The fewest digits that read back as the same number. tostring would stop at 14.
---@param number number
---@return string
local function fraction(number)
  local digits = 15
  while digits < 17 and tonumber(('%.' .. digits .. 'g'):format(number)) ~= number do
    digits = digits + 1
  end
  return ('%.' .. digits .. 'g'):format(number)
end

---@param value tandem.Value
---@return string
local function scalar(value)
  local plain, quote = value.value, QUOTES[value.type]
  if type(plain) == 'number' and FRACTIONAL[value.type] then
    return (fraction(plain):gsub('^%-?%d+$', '%0.0'))
  elseif type(plain) == 'number' then
    return plain % 1 == 0 and math.abs(plain) <= 2 ^ 53 and ('%.0f'):format(plain) or fraction(plain)
  elseif value.type == 'bool' then
    return plain and 'True' or 'False'
  elseif quote then
    return quote .. tostring(plain):gsub('[\\' .. quote .. ']', '\\%0') .. quote
  end
  return tostring(plain)
end

---@param value tandem.Value
---@param parts string[]
---@return string
local function members(value, parts)
  local left_out = (value.totalElements or #parts) - #parts
  if left_out > 0 then
    table.insert(parts, ('… %d more'):format(left_out))
  end
  return table.concat(parts, ', ')
end

---@param value tandem.Value
---@return string
local function show(value)
  local shown
  local parts = {} ---@type string[]
  if value.kind == 'null' then
    shown = NULL_WORDS[value.type] or 'null'
  elseif value.toStringValue then
    shown = value.toStringValue .. (value.totalElements and ' size=' .. value.totalElements or '')
  elseif value.elements then
    shown = '[' .. members(value, vim.tbl_map(show, value.elements)) .. ']'
  elseif value.entries then
    for _, entry in ipairs(value.entries) do
      table.insert(parts, show(entry.key) .. '=' .. show(entry.value))
    end
    shown = '{' .. members(value, parts) .. '}'
  elseif value.fields then
    -- Decoding has lost the order of declaration.
    for name, field in vim.spairs(value.fields) do
      table.insert(parts, name .. '=' .. show(field))
    end
    shown = value.type:match('[^.]*$') .. '{' .. members(value, parts) .. '}'
  else
    shown = scalar(value)
  end
  return value.note and ('%s (%s)'):format(shown, value.note) or shown
end

---@param capture tandem.Capture
---@return string
local function outcome(capture)
  if capture.value then
    return show(capture.value)
  end
  return '<' .. (capture.nullBreakAt and capture.nullBreakAt .. ' is null' or capture.error or capture.status) .. '>'
end

---A logpoint's message, or else each capture as `expression=value`.
---@param hit tandem.Hit
---@return string
function M.summary(hit)
  if hit.message then
    return text.printable(text.abridge(hit.message, MAX_VALUE_BYTES * math.max(1, #hit.captures)))
  end
  local parts = {} ---@type string[]
  for _, capture in ipairs(hit.captures) do
    table.insert(parts, capture.expr .. '=' .. text.abridge(outcome(capture), MAX_VALUE_BYTES))
  end
  return text.printable(table.concat(parts, ', '))
end

return M
