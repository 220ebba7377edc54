-- The answers to Sextant's requests. An error that one raises becomes a refusal.
local api = vim.api
local view = require('sextant.view')

local M = {}

local max_size = 8 * 1024 * 1024

---@param code string
---@param message string
---@param hint string?
---@return table
function M.refuse(code, message, hint)
  return { refusal = { code = code, message = message, hint = hint } }
end

---@param buffer integer
---@return table
local function content(buffer)
  if api.nvim_buf_get_offset(buffer, api.nvim_buf_line_count(buffer)) > max_size then
    return M.refuse('unsupported', 'the buffer is over the limit of 8 MiB', 'Read the file with another tool.')
  end
  local cursor, selection = view.place(buffer)
  return {
    text = table.concat(api.nvim_buf_get_lines(buffer, 0, -1, true), '\n') .. '\n',
    version = api.nvim_buf_get_changedtick(buffer),
    dirty = vim.bo[buffer].modified,
    cursor = cursor,
    selection = selection,
  }
end

---@param handler fun(buffer: integer, request: table): table?
---@return fun(request: table): table
local function with_buffer(handler)
  return function(request)
    for _, buffer in ipairs(api.nvim_list_bufs()) do
      if api.nvim_buf_get_name(buffer) == request.path then
        vim.fn.bufload(buffer)
        -- Neovim would reload it on getting focus, and an edit made before that could not be saved.
        if vim.o.autoread and not vim.bo[buffer].modified and view.changed_on_disk(buffer) then
          vim.cmd('silent! checktime ' .. buffer)
        end
        return handler(buffer, request) or content(buffer)
      end
    end
    return M.refuse('not_found', request.path .. ' has been closed', 'Call open_file to open it.')
  end
end

M['sextant/read'] = with_buffer(function() end)

M['sextant/edit'] = with_buffer(function(buffer, request)
  if api.nvim_buf_get_changedtick(buffer) ~= request.version then
    return M.refuse('conflict', 'the buffer changed while the edit was being applied', 'Nothing was changed. Call again.')
  end
  -- Setting this option closes the undo step, which keeps the edit apart from the user's typing.
  local function close_undo_step()
    api.nvim_buf_call(buffer, function()
      vim.cmd('let &l:undolevels = &l:undolevels')
    end)
  end
  close_undo_step()
  -- Each edit replaces whole lines, and they come in the order of the text.
  for i = #request.edits, 1, -1 do
    local edit = request.edits[i]
    local lines = edit.newText == '' and {} or vim.split(edit.newText:gsub('\n$', ''), '\n')
    api.nvim_buf_set_lines(buffer, edit.range.start.line, edit.range['end'].line, true, lines)
  end
  close_undo_step()
end)

M['sextant/save'] = with_buffer(function(buffer, request)
  -- :write would stop the editor with a question.
  if view.changed_on_disk(buffer) then
    return M.refuse('conflict', request.path .. ' changed on disk after Neovim read it', 'Ask the user which version to keep.')
  end
  -- :write would put a stand-in for a character that the encoding lacks.
  local encoding = vim.bo[buffer].fileencoding
  if encoding ~= '' and not encoding:find('^u[tc]') then
    local text = table.concat(api.nvim_buf_get_lines(buffer, 0, -1, true), '\n')
    if vim.iconv(vim.iconv(text, 'utf-8', encoding) or '', encoding, 'utf-8') ~= text then
      return M.refuse('conflict', 'the file is in ' .. encoding .. ', which cannot represent a character in the buffer',
        'Nothing was written. Use only ASCII in that file.')
    end
  end
  local confirm = vim.o.confirm
  vim.o.confirm = false
  local ok, failure = pcall(api.nvim_buf_call, buffer, function()
    vim.cmd(vim.uv.fs_stat(request.path) and 'silent update' or 'silent write')
  end)
  vim.o.confirm = confirm
  assert(ok, failure)
end)

M['sextant/open'] = function(request)
  -- Moving the cursor would stretch a selection.
  if vim.fn.mode():find('^[vV\22]') then
    vim.cmd('normal! \27')
  end
  local buffer = vim.fn.bufadd(request.path)
  -- It raises an error for a swap file, and loads the buffer all the same.
  pcall(vim.fn.bufload, buffer)
  vim.bo[buffer].buflisted = true
  -- A terminal, in which the agent may be running, is not covered up.
  local window = vim.fn.bufwinid(buffer)
  if window == -1 then
    window = view.active_window() or (vim.bo.buftype == '' and api.nvim_get_current_win())
  end
  if window then
    api.nvim_set_current_win(window)
    vim.cmd('silent hide buffer ' .. buffer)
  else
    vim.cmd('silent sbuffer ' .. buffer)
  end
  if request.at then
    local line = vim.fn.getline(request.at.line + 1)
    local byte = vim.fn.byteidxcomp(line, request.at.character, true)
    api.nvim_win_set_cursor(0, { request.at.line + 1, byte < 0 and #line or byte })
    vim.cmd('normal! zv')
  end
  return vim.empty_dict()
end

M['sextant/commands'] = function()
  local added, commands = api.nvim_get_commands({}), {}
  for _, name in ipairs(vim.fn.getcompletion('', 'command')) do
    table.insert(commands, { command = name, title = added[name] and added[name].definition })
  end
  return { commands = commands }
end

M['sextant/execute'] = function(request)
  local name, bang = request.command:match('^:?(.-)(!?)$')
  if not name:find('^%w+$') or vim.fn.exists(':' .. name) == 0 then
    return M.refuse('not_found', 'Neovim has no command ' .. request.command,
      'Call list_commands for the names. Pass the rest in `arguments`.')
  end
  -- Without the magic, | and % in an argument are plain text.
  local command = { cmd = name, bang = bang == '!' or nil, args = request.arguments, magic = { file = false, bar = false } }
  return { output = api.nvim_cmd(command, { output = true }) }
end

return M
