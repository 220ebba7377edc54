-- Attaches Neovim to Sextant. Set g:loaded_sextant to keep it from starting.
if vim.g.loaded_sextant or vim.fn.has('nvim-0.10') == 0 then
  return
end
vim.g.loaded_sextant = true

-- The first screen is drawn before anything is loaded.
vim.schedule(function()
  require('sextant').start()
end)
