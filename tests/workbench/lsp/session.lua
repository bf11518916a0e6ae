-- Works on the open file as a person would, and prints what the editor then holds as JSON.
local seen = {}

local function await(what, condition)
  assert(vim.wait(60000, condition, 10), "waited in vain for " .. what)
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "tx", false)
end

local function marked()
  return vim.tbl_map(function(mark)
    return vim.api.nvim_buf_get_text(0, mark.lnum, mark.col, mark.end_lnum, mark.end_col, {})[1]
  end, vim.diagnostic.get(0))
end

local function marks_become(count)
  await(count .. " marks", function() return #marked() == count end)
  return marked()
end

local function work()
  await("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)

  press('Go(def-phrase 𝔡 :form ("狗𝔡") :meaning ((dog k)) :features ((nubmer sg)<Esc>')
  seen.unfinished = marks_become(2)
  press("A))<Esc>")
  seen.finished = marks_become(1)
  press("0/nubmer<CR>cwnumber<Esc>")
  marks_become(0)
  press('o(def-tests (accepts "the 𝔡 cube"))<Esc>')
  seen.test = marks_become(1)

  press("gg/(cat np)<CR>5l")
  local before = vim.b.changedtick
  vim.lsp.buf.rename("noun-phrase")
  await("the new name", function() return vim.b.changedtick ~= before end)
  vim.cmd("silent wall")

  press("gg/(cat preposition)<CR>5l")
  await("colours", function() return #vim.lsp.semantic_tokens.get_at_pos() > 0 end)
  seen.colour = vim.lsp.semantic_tokens.get_at_pos()[1].type
  vim.lsp.buf.definition()
  await("the definition", function() return vim.fn.expand("%:t") == "lexicon.cxn" end)
  seen.definition = vim.trim(vim.api.nvim_get_current_line())
end

local worked, fault = pcall(work)
io.stdout:write(vim.json.encode(worked and seen or { fault = fault, seen = seen, marked = marked() }))
vim.cmd("qall!")
