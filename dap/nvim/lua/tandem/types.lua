---@meta
-- The parts of Tandem's messages (docs/dap.md) and of nvim-dap's session that this module reads.

---@class tandem.Client
---@field role 'editor'|'agent'
---@field name? string

---@class tandem.Breakpoint
---@field id string
---@field owner tandem.Client
---@field file? string
---@field class? string
---@field line? integer
---@field method? string
---@field field? string
---@field exception? string
---@field captures string[]
---@field condition? string
---@field stops 'never'|'once'|'always'
---@field state 'pending'|'bound'|'failed'
---@field spent? boolean
---@field paused? string
---@field locations { path?: string, line: integer }[]

---@class tandem.Value
---@field kind string
---@field type string
---@field value? string|number|boolean a number that Lua would round comes as a string
---@field toStringValue? string
---@field elements? tandem.Value[]
---@field entries? { key: tandem.Value, value: tandem.Value }[]
---@field fields? table<string, tandem.Value>
---@field totalElements? integer
---@field note? string

---@class tandem.Capture
---@field expr string
---@field status string
---@field value? tandem.Value
---@field nullBreakAt? string
---@field error? string

---@class tandem.Hit
---@field hitId integer
---@field hitOrdinal integer
---@field breakpointId string
---@field className string
---@field line integer
---@field path? string
---@field threadName string
---@field captures tandem.Capture[]
---@field message? string

---@class tandem.Activity
---@field by tandem.Client
---@field text string
---@field timestampMs integer
---@field path? string
---@field line? integer

---@class tandem.Process
---@field pid integer
---@field runtime string
---@field name string
---@field attachable boolean
---@field reason? string

---@class tandem.DapSession
---@field closed? boolean
---@field on_close table<string, fun()>
---@field request fun(self: tandem.DapSession, command: string, arguments: table, done: fun(failure: any, body: any))
