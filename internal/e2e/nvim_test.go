//go:build all

package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
	"github.com/tandem-debug/tandem/internal/pythontest"
)

// No registry has nvim-dap, so this is the one test that CI may skip for want of a tool.
func TestNeovimWithNvimDap(t *testing.T) {
	t.Parallel()
	plugin := os.Getenv("NVIM_DAP_DIR")
	if plugin == "" {
		fmt.Fprintf(os.Stderr, "SKIPPED %s: needs a checkout of nvim-dap in NVIM_DAP_DIR\n", t.Name())
		t.Skip("needs nvim-dap")
	}
	run := func(name, fixture string, test func(*testing.T, *room, neovim)) {
		t.Run(name, func(t *testing.T) {
			r := roomWith(t, fixture)
			v := r.newNeovim()
			v.lua("vim.opt.runtimepath:append(%q); dap = require('dap')", plugin)
			test(t, r, v)
		})
	}
	run("without the module", "nvim", nvimPlain)
	run("setup", "nvim", nvimSetsUp)
	run("launch and capture", "nvim", nvimCaptures)
	run("test command", "nvim", nvimRunsCommand)
	run("Python and Node.js", "nvim", nvimRunsScripts)
	run("attach and share", "sharing", nvimShares)
	run("join", "sharing", nvimJoins)
}

func (v neovim) awaitStop(line int) {
	v.t.Helper()
	v.await("(function(s) return s and s.stopped_thread_id and s.current_frame and '<' .. s.current_frame.line .. '>' end)(dap.session())", fmt.Sprintf("<%d>", line))
}

func (v neovim) awaitEnd() {
	v.t.Helper()
	v.await("dap.session() == nil", "true")
}

// awaitListed repeats a command that fills the quickfix list until that has part, and returns to the source.
func (v neovim) awaitListed(command, part string) string {
	v.t.Helper()
	return v.await(fmt.Sprintf("vim.cmd(%q); vim.cmd.cclose(); return quickfix()", command), part)
}

func nvimPlain(t *testing.T, r *room, v neovim) {
	v.lua("dap.adapters.tandem = { type = 'executable', command = 'tandem', args = { 'dap' } }")
	v.command("edit +%d till/Till.java", r.line("first"))
	v.lua("dap.toggle_breakpoint()")
	v.lua("dap.run({ type = 'tandem', request = 'launch', name = 'Till', mainClass = 'till.Till', classPaths = { %q } })", r.fixture.Classes)
	v.awaitStop(r.line("first"))
	v.lua("dap.step_over()")
	v.awaitStop(r.line("second"))
	v.lua("dap.session():evaluate('serial + 2', function(_, reply) answer = '=' .. reply.result end)")
	equal(t, "the value", v.await("answer", "="), "=9007199254740995")
	v.lua("dap.terminate()")
	v.awaitEnd()
}

func nvimSetsUp(t *testing.T, _ *room, v neovim) {
	v.lua("dap.configurations.java = { { name = 'Mine' }, { name = 'Tandem: run tests', command = 'make check' } }")
	v.lua("require('tandem').setup(); require('tandem').setup({ command = 'no-such-tandem' })")
	equal(t, "the configurations", v.lua("vim.tbl_map(function(c) return c.command or c.name end, dap.configurations.java)"),
		"Mine\nmake check\nTandem: launch this file\nTandem: attach to a JVM\nTandem: join the session")
	for _, command := range []string{"TandemJoin", "TandemHits", "TandemActivity", "TandemAccess off", "TandemRemove", "TandemCapture a"} {
		v.command("%s", command)
	}
	contains(t, v.await("notes", "cannot run no-such-tandem"), "no hits so far", "no agent has done", "no session is running", "belongs in a source file")

	v.lua("dap.adapters.tandem = { command = 'mine' }; require('tandem').setup()")
	equal(t, "the user's adapter", v.lua("dap.adapters.tandem.command"), "mine")
}

func nvimCaptures(t *testing.T, r *room, v neovim) {
	values, sale := r.line("values"), r.line("sale")
	v.lua("require('tandem').setup()")
	v.command("edit +%d till/Till.java", values)
	v.lua("dap.set_breakpoint('rate > 0', '1')")
	v.command("TandemCapture serial, note")
	v.command("%dTandemCapture note, rate, serials, 7 %% 4 | 8", values)
	equal(t, "the condition", v.lua("local b = require('dap.breakpoints').get()[vim.fn.bufnr()][1]; return { b.condition, b.hitCondition }"), "rate > 0\n1")
	v.lua("keys('%dG^:TandemCapture<CR>fsve:TandemCapture<CR>')", sale)
	v.lua("choice = 'Tandem: launch'; dap.continue()")
	v.awaitListed("TandemHits", "sale=1200")
	v.awaitEnd()

	rows := strings.Split(v.awaitListed("TandemHits", ""), "\n")
	equal(t, "the title", rows[0], "Tandem hits (newest 501 of 1201)")
	equal(t, "the values", rows[1], fmt.Sprintf("Till.java:%d bp-1 #1 [main] ", values)+`serial=9007199254740993, note="50% | a\nb \"c\" \u001b[0m\u0000", `+
		`rate=0.30000000000000004, serials=[-9223372036854775808, 9007199254740991], 7 % 4 | 8=11`)
	equal(t, "the last hit", rows[len(rows)-1], fmt.Sprintf("Till.java:%d bp-2 #1200 [main] total=719400, sale=1200", sale))
	v.awaitListed("TandemHits bp-1", "Tandem hits of bp-1 (1)")
}

func nvimRunsCommand(t *testing.T, r *room, v neovim) {
	v.lua("require('tandem').setup()")
	v.command("edit +%d till/Till.java", r.line("last"))
	v.lua("dap.toggle_breakpoint(); choice = 'Tandem: run tests'; dap.continue()")
	v.await("notes", "Run aborted")
	v.lua("typed = %q; dap.continue()", fmt.Sprintf("%q -cp %q till.Till", jvmtest.Default(t).Tool("java"), r.fixture.Classes))
	v.awaitStop(r.line("last"))
	v.lua("dap.continue()")
	v.awaitEnd()
}

func nvimRunsScripts(t *testing.T, r *room, v neovim) {
	programs := filepath.Join(r.workspace, ".venv", "bin")
	if err := cmp.Or(os.CopyFS(r.workspace, os.DirFS(filepath.Join(jvmtest.Root(), "testdata", "vscode", "scripts"))),
		os.MkdirAll(programs, 0o700), os.Symlink(pythontest.Default(t).Path, filepath.Join(programs, "python"))); err != nil {
		t.Fatal(err)
	}
	v.lua("dap.configurations.python = { { name = 'Mine' } }; require('tandem').setup()")
	equal(t, "the configurations", v.lua("vim.tbl_map(function(c) return c.name end, dap.configurations.python)"),
		"Mine\nTandem: launch this file\nTandem: run tests\nTandem: attach to a Python process\nTandem: join the session")
	for _, script := range []struct{ file, choice, command, values string }{
		{"basket.py", "Tandem: run tests", "python basket.py", `[None, False, "Ada", 1.25, 1000000000000000000000000000001]`},
		{"basket.js", "Tandem: launch", "", `[undefined, null, "Ada", 1.25, 1000000000000000000000000000000n]`},
	} {
		v.command("edit +8 %s", script.file)
		v.command("TandemCapture values")
		v.lua("keys('G'); dap.toggle_breakpoint(); choice, typed = %q, %q; dap.continue()", script.choice, script.command)
		last, _ := strconv.Atoi(v.lua("vim.fn.line('$')"))
		v.awaitStop(last)
		v.awaitListed("TandemHits", "values="+script.values)
		v.lua("answer = nil; dap.session():evaluate('basket.owner', function(_, reply) answer = '=' .. reply.result end)")
		equal(t, "the value", v.await("answer", "="), `="Ada"`)
		v.lua("dap.terminate()")
		v.awaitEnd()
	}
}

func nvimShares(t *testing.T, r *room, v neovim) {
	service, _ := r.service()
	v.lua("require('tandem').setup()")
	v.command("edit shop/Shop.java")
	v.lua("choice = '%d '; dap.run(dap.configurations.java[3])", service.pid)
	v.await("dap.session() ~= nil and dap.session().initialized", "true")

	bot := r.newAgent("bot")
	watch := bot.set(r.at("gross", capturing("net", "quantity")))
	service.sell(2)
	v.awaitListed("TandemHits", "net=20, quantity=2")
	equal(t, "marks in another file", v.lua("marks()"), "")
	v.command("edit +%d shop/Order.java", r.line("priced"))
	v.await("marks()", fmt.Sprintf("%d ◇ bot %s: net, quantity", r.line("gross"), watch))
	contains(t, v.awaitListed("TandemActivity", fmt.Sprintf("Order.java:%d ", r.line("gross"))), " bot joined")

	v.lua("dap.toggle_breakpoint()")
	v.await("(require('dap.breakpoints').get()[vim.fn.bufnr()][1].state or {}).verified", "true")
	equal(t, "nvim-dap's breakpoints", v.lua("#require('dap.breakpoints').get()[vim.fn.bufnr()]"), "1")
	service.order("one", 1)
	v.awaitStop(r.line("priced"))
	service.order("two", 2)
	v.await("#vim.tbl_filter(function(thread) return thread.stopped and thread.frames end, vim.tbl_values(dap.session().threads))", "2")
	service.expectHeld("two")

	v.lua("keys('%dG:TandemRemove<CR>')", r.line("gross"))
	v.await("#marks()", "0")
	v.lua("choice = 'observe'")
	v.command("TandemAccess")
	v.await("notes", "agent access is observe")
	bot.refused("set_breakpoint", r.at("net", stopping()), "observe")
	v.command("TandemAccess some")
	v.await("notes", `"some"`)

	bot.set(r.at("net", capturing("quantity")))
	v.await("#marks()", "1")
	v.lua("dap.disconnect()")
	v.await("#marks()", "0")
	service.expectPriced("one", 1)
	service.expectPriced("two", 2)
}

func nvimJoins(t *testing.T, r *room, v neovim) {
	bot := r.newAgent("bot")
	service := r.agentRuns(bot)
	watch := bot.set(r.at("gross", capturing("net")))
	service.sell(3)
	bot.awaitHit(watch, 1)
	stop := bot.set(r.at("priced", stopping()))
	service.order("one", 1)
	bot.awaitStop()

	v.lua("require('tandem').setup()")
	v.command("TandemJoin")
	v.awaitStop(r.line("priced"))
	equal(t, "the file", v.lua("vim.fn.expand('%%:p')"), filepath.Join(r.workspace, "shop", "Order.java"))
	v.await("marks()", fmt.Sprintf("%d ◆ bot %s: stops", r.line("priced"), stop))
	contains(t, v.awaitListed("TandemHits "+watch, "(2)"), "#1 [sale] net=30", "#2 [one] net=10")

	v.command("TandemJoin")
	v.lua("vim.cmd.TandemJoin(require('tandem.sessions').current().id)")
	equal(t, "refusals to join again", fmt.Sprint(strings.Count(v.lua("notes"), "already in session s-")), "2")

	bot.call("remove_breakpoint", args{"breakpoint_id": watch})
	v.await("#marks()", "1")
	v.lua("dap.continue()")
	service.expectPriced("one", 1)
	service.tell("exit", 0)
	v.awaitEnd()
	v.await("#marks()", "0")
}
