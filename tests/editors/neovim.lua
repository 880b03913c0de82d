-- Run with: nvim --clean -n --headless -l neovim.lua CONFIG FILE
dofile(arg[1])
vim.lsp.config("jdtls", { cmd = { "jdtls" }, filetypes = { "java" } })
vim.lsp.enable("jdtls")
vim.cmd.edit(arg[2])

local function wait_until(description, condition)
  assert(vim.wait(60000, condition, 50), "timed out waiting for " .. description)
  print("ok: " .. description)
end

local function get_extmarks()
  return vim.inspect(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))
end

local function get_hints()
  return vim.tbl_filter(function(diagnostic) return diagnostic.code == "key-feature" end, vim.diagnostic.get(0))
end

-- The code action menu waits for every server, so this queries only namelens while jdtls starts.
local function run_code_action(title)
  vim.api.nvim_win_set_cursor(0, { 4, 16 })
  local client = vim.lsp.get_clients({ name = "namelens" })[1]
  local params = vim.lsp.util.make_range_params(0, client.offset_encoding)
  params.context = { diagnostics = {} }
  local actions = client:request_sync("textDocument/codeAction", params, 30000).result
  local action = vim.iter(actions):find(function(candidate) return candidate.title == title end)
  client:exec_cmd(assert(action, title), { bufnr = vim.api.nvim_get_current_buf() })
end

wait_until("both servers", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 2 end)
wait_until("the lens", function()
  vim.cmd.redraw()
  return get_extmarks():find("Better name? getHeight", 1, true) ~= nil
end)

local choices
vim.ui.select = function(items, _, choose) choices = items; choose(nil) end
vim.fn.inputlist = function(items) choices = items; return 0 end
run_code_action("namelens: Explain the predicted name")
wait_until("training examples", function() return choices ~= nil and #choices >= 5 end)
wait_until("a hint on the key feature", function()
  return vim.iter(get_hints()):any(function(hint)
    return vim.api.nvim_buf_get_text(0, hint.lnum, hint.col, hint.end_lnum, hint.end_col, {})[1] == "height"
  end)
end)

local client = vim.lsp.get_clients({ name = "namelens" })[1]
local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
local function hover_contains(text)
  local hover = client:request_sync("textDocument/hover", position, 30000).result
  return hover.contents.value:find(text, 1, true) ~= nil
end
assert(hover_contains("Because it returns `height`") and hover_contains("Key features"))

run_code_action("namelens: Why not my name?")
wait_until("the contrast", function() return hover_contains("The model prefers `getHeight`") end)

run_code_action("namelens: Insert doc comment")
wait_until("the comment", function() return vim.fn.getline(4) == "    /**" end)
wait_until("the hints to clear", function() return #get_hints() == 0 end)
for _, server in ipairs(vim.lsp.get_clients()) do server:stop(true) end
