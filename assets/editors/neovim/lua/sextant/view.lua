-- What the user is looking at.
local api = vim.api

local M = {}

local focused_at = 0
-- The latest window with a file stays the active one while the user talks to an agent in a terminal window.
local file_window
-- What was selected in it when the user left it, which ends Visual mode.
local left_selection = ''
-- The modification time of each buffer's file when it was last read or written.
local stamps = {}

---@return integer milliseconds
function M.now()
  local seconds, microseconds = vim.uv.gettimeofday()
  return seconds * 1000 + math.floor(microseconds / 1000)
end

---@param buffer integer
---@return boolean
local function is_file(buffer)
  local name = api.nvim_buf_get_name(buffer)
  return vim.bo[buffer].buftype == '' and name ~= '' and not name:find('^%a[%w+.-]+://') and vim.fn.isdirectory(name) == 0
end

---@return integer? window
function M.active_window()
  if is_file(api.nvim_get_current_buf()) then
    file_window = api.nvim_get_current_win()
  end
  if file_window and api.nvim_win_is_valid(file_window) and is_file(api.nvim_win_get_buf(file_window)) then
    return file_window
  end
end

---@return table
function M.state()
  local window, visible, tabs = M.active_window(), {}, {}
  for _, shown in ipairs(api.nvim_tabpage_list_wins(0)) do
    visible[api.nvim_win_get_buf(shown)] = true
  end
  for _, buffer in ipairs(api.nvim_list_bufs()) do
    if is_file(buffer) and (vim.bo[buffer].buflisted or visible[buffer] or vim.bo[buffer].modified) then
      table.insert(tabs, {
        path = api.nvim_buf_get_name(buffer),
        dirty = vim.bo[buffer].modified,
        active = window ~= nil and api.nvim_win_get_buf(window) == buffer,
        visible = visible[buffer] == true,
      })
    end
  end
  return { focusedAt = focused_at, tabs = tabs }
end

local region_types = { v = 'v', V = 'V', ['\22'] = '\22', s = 'v', S = 'V', ['\19'] = '\22' }

---@param from string
---@param to string
---@param mode string
---@return string
local function region(from, to, mode)
  local kind = region_types[mode:sub(1, 1)]
  if not kind then
    return ''
  end
  local first, last = vim.fn.getpos(from), vim.fn.getpos(to)
  local lines = vim.fn.getregion(first, last, { type = kind })
  -- After $, a block reaches the end of each line.
  if kind == '\22' and vim.fn.winsaveview().curswant == vim.v.maxcol then
    local left = math.min(vim.fn.virtcol(from, true)[1], vim.fn.virtcol(to, true)[1])
    lines = vim.tbl_map(function(line)
      return vim.fn.matchstr(line, '\\%>' .. (left - 1) .. 'v.*')
    end, vim.fn.getline(math.min(first[2], last[2]), math.max(first[2], last[2])))
  end
  return table.concat(lines, '\n') .. (kind == 'V' and '\n' or '')
end

---@param buffer integer
---@return table? cursor
---@return string? selection
function M.place(buffer)
  local window = M.active_window()
  if not window or api.nvim_win_get_buf(window) ~= buffer then
    return
  end
  local row, byte = unpack(api.nvim_win_get_cursor(window))
  local before = api.nvim_buf_get_lines(buffer, row - 1, row, true)[1]:sub(1, byte)
  local cursor = { line = row - 1, character = vim.fn.strutf16len(before, true) }
  return cursor, window == api.nvim_get_current_win() and region('v', '.', vim.fn.mode()) or left_selection
end

---@param buffer integer
---@return table?
local function stamp(buffer)
  local file = vim.uv.fs_stat(api.nvim_buf_get_name(buffer))
  return file and file.mtime
end

---@param buffer integer
---@return boolean
function M.changed_on_disk(buffer)
  local current = stamp(buffer)
  return current ~= nil and not vim.deep_equal(current, stamps[buffer])
end

---@param tell fun(always: boolean?)
function M.follow(tell)
  local group = api.nvim_create_augroup('sextant', {})
  local function on(events, callback, pattern)
    api.nvim_create_autocmd(events, { group = group, pattern = pattern, callback = callback })
  end
  local function focus()
    focused_at = M.now()
  end

  for _, buffer in ipairs(api.nvim_list_bufs()) do
    stamps[buffer] = stamp(buffer)
  end
  on({ 'BufReadPost', 'BufWritePost', 'FileChangedShellPost' }, function(event)
    stamps[event.buf] = stamp(event.buf)
  end)

  -- One with no screen is a script's, until it is typed in. Not every terminal reports focus, so keys count too.
  if #api.nvim_list_uis() > 0 then
    focus()
  end
  vim.on_key(function(_, typed)
    if typed ~= '' then
      focus()
    end
  end)
  on({ 'FocusGained', 'UIEnter' }, function()
    focus()
    tell(true)
  end)
  on({ 'BufEnter', 'BufAdd', 'BufDelete', 'BufModifiedSet', 'BufWritePost', 'BufFilePost' }, function()
    vim.schedule(tell)
  end)

  on('ModeChanged', function()
    local window = api.nvim_get_current_win()
    if window == M.active_window() then
      -- A long selection is copied only if the same key also leaves the window.
      local mode = vim.fn.visualmode()
      vim.schedule(function()
        if api.nvim_get_current_win() ~= window and api.nvim_win_is_valid(window) then
          left_selection = api.nvim_win_call(window, function()
            return region("'<", "'>", mode)
          end)
        end
      end)
    end
  end, '[vV\22]*:n')
  on('WinEnter', function()
    if api.nvim_get_current_win() == M.active_window() then
      left_selection = ''
    end
  end)
end

return M
