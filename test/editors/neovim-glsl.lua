-- usage: nvim --clean --headless -l neovim-glsl.lua INIT.lua FOLDER
-- Prints what the author of a shader would see, as JSON.
local function await(what, test)
  assert(vim.wait(60000, test, 10), 'timed out waiting for ' .. what)
end
local function hints()
  return table.concat(vim.tbl_map(function(hint) return hint.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = 0 })), '; ')
end

dofile(_G.arg[1])
vim.o.hidden = true
vim.cmd.cd(_G.arg[2])
vim.cmd.edit('blur.frag')
local seen = {}
await('inlays', function() return hints():find('peak') end)
seen.inlays = hints()
await('the note on pressure', function() return #vim.diagnostic.get(0) > 0 end)

vim.api.nvim_win_set_cursor(0, { vim.diagnostic.get(0)[1].lnum + 1, 0 })
vim.lsp.buf.hover()
await('the hover', function() return vim.b.lsp_floating_preview end)
seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, false), '\n')

vim.lsp.buf.code_action({ apply = true, filter = function(action)
  seen.fix = seen.fix or action.title
  return action.title == seen.fix
end })
await('inlays after the fix', function() return hints():find('uniform') end)

vim.cmd.edit('colour.glsl')
await('the figures of the shader', function() return hints():find('figures of') end)
seen.included = hints()

vim.cmd.edit('histogram.spv')
await('inlays in the module', function() return hints():find('demand') end)
seen.module = { filetype = vim.bo.filetype, modifiable = vim.bo.modifiable }
vim.fn.search('// at ')
vim.lsp.buf.definition()
await('the source', function() return vim.bo.filetype == 'glsl' end)
seen.source = vim.fn.expand('%:t')

for _, client in ipairs(vim.lsp.get_clients()) do client:stop() end
io.write(vim.json.encode(seen))
