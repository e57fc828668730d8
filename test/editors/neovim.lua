-- usage: nvim --clean --headless -l neovim.lua INIT.lua FILE
-- Prints what a user would see, as JSON.
local function await(what, test)
  assert(vim.wait(60000, test, 10), 'timed out waiting for ' .. what)
end

dofile(_G.arg[1])
vim.cmd.edit(_G.arg[2])
local buffer = vim.api.nvim_get_current_buf()
local seen = {}

local function spills()
  return vim.tbl_filter(function(diagnostic) return diagnostic.code == 'spill' end, vim.diagnostic.get(buffer))
end
local function hints()
  return vim.json.encode(vim.tbl_map(function(hint) return hint.inlay_hint.label end, vim.lsp.inlay_hint.get({ bufnr = buffer })))
end
await('a spill', function() return #spills() > 0 end)
await('inlays', function() return hints():find('spilled') end)
seen.inlays = hints()
local client = vim.lsp.get_clients({ bufnr = buffer })[1]

vim.api.nvim_win_set_cursor(0, { spills()[1].lnum + 1, spills()[1].col })
vim.lsp.buf.hover()
await('the hover', function() return vim.b[buffer].lsp_floating_preview end)
local hover = vim.api.nvim_win_get_buf(vim.b[buffer].lsp_floating_preview)
seen.hover = table.concat(vim.api.nvim_buf_get_lines(hover, 0, -1, false), '\n')

vim.api.nvim_win_set_cursor(0, { 1, 0 })
local document = { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
for _, lens in ipairs(client:request_sync('textDocument/codeLens', document, 60000, buffer).result) do
  if lens.command.title:find('Show spills') then client:exec_cmd(lens.command, { bufnr = buffer }) end
end
await('the jump to a spill', function() return vim.api.nvim_win_get_cursor(0)[1] > 1 end)
seen.spillLine = vim.api.nvim_get_current_line()

vim.fn.search('%snow =', 'w')
vim.lsp.buf.code_action({ apply = true, filter = function(action)
  if action.title:find('^Move') then seen.fix = action.title end
  return action.title == seen.fix
end })
await('the fix', function() return #spills() == 0 end)

vim.api.nvim_buf_set_lines(buffer, 0, 1, false, { '// nirls: target=navi21' })
await('inlays for the new target', function() return hints():find('v%d') end)
seen.inlaysAfterEdit = hints()

client:stop()
io.write(vim.json.encode(seen))
