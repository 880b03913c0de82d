-- namelens for Neovim 0.12. Save as ~/.config/nvim/plugin/namelens.lua.
-- It attaches beside jdtls or any other server.
vim.lsp.config("namelens", {
  cmd = { "namelens", "serve" },
  filetypes = { "java" }, -- add "python" and "cpp" for their doc comments
  root_markers = { ".git", { "pom.xml", "build.gradle", "build.gradle.kts" } }, -- the indexed workspace
  init_options = { threshold = 0.2 },
  on_attach = function(_, buffer)
    vim.lsp.codelens.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("namelens")
