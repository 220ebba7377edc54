-- The connection to `sextant editor`. It is no LSP client of Neovim's, so no buffer is attached, no
-- LspAttach fires, and nothing is sent as the user types.
local requests = require('sextant.requests')
local view = require('sextant.view')

local M = {}

---@return string[] command The words that `sextant editor install` recorded.
local function relay_command()
  local file = vim.fs.joinpath(vim.fs.dirname(debug.getinfo(1, 'S').source:sub(2)), '..', '..', 'link.json')
  return vim.json.decode(table.concat(vim.fn.readfile(file))).command
end

---@param connected boolean
local function indicate(connected)
  vim.g.sextant_status = connected and ' ● Sextant' or ''
  vim.cmd('redrawstatus!')
  vim.api.nvim_exec_autocmds('User', { pattern = 'SextantLink', modeline = false })
end

-- A status line of the user's own is left alone.
local function show_indicator()
  if not vim.api.nvim_get_option_info2('statusline', { scope = 'global' }).was_set then
    local usual = vim.go.statusline ~= '' and vim.go.statusline or '%<%f %h%m%r%=%-14.(%l,%c%V%) %P'
    vim.go.statusline = usual .. "%{get(g:, 'sextant_status', '')}"
  end
end

---@param method string
---@param request table
---@return table
local function answer(method, request)
  local handler = requests[method]
  if not handler then
    return requests.refuse('unsupported', 'the plugin is older than Sextant', 'Ask the user to run `sextant editor install neovim`.')
  elseif view.now() > request.deadline then
    return requests.refuse('timeout', 'Neovim received the request after its deadline')
  end
  local ok, result = pcall(handler, request)
  return ok and result or requests.refuse('conflict', tostring(result):match('E%d+:.*') or tostring(result))
end

function M.start()
  local command = relay_command()
  if vim.fn.executable(command[1]) == 0 then
    return
  end
  local rpc
  local told
  ---@param always boolean?
  local function tell(always)
    local state = view.state()
    if always or not vim.deep_equal(state.tabs, told) then
      told = state.tabs
      rpc.notify('sextant/state', state)
    end
  end

  rpc = require('vim.lsp.rpc').start(command, {
    notification = function(method, params)
      if method == 'sextant/link' then
        indicate(params.connected)
      end
    end,
    server_request = function(method, request)
      local result = method == 'sextant/state' and vim.empty_dict() or answer(method, request)
      tell(true)
      return result
    end,
    on_exit = vim.schedule_wrap(function()
      indicate(false)
    end),
  })
  view.follow(tell)
  show_indicator()
  rpc.request('initialize', { clientInfo = { name = 'Neovim' }, initializationOptions = { sextantPlugin = true } }, function()
    tell(true)
    rpc.notify('initialized', vim.empty_dict())
  end)
end

return M
