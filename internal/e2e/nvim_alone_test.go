//go:build all

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tandem-debug/tandem/internal/jvmtest"
)

func TestNeovimModuleWithoutNvimDap(t *testing.T) {
	t.Parallel()
	r := roomWith(t, "sharing")
	start := func(t *testing.T) neovim {
		own := *r
		own.t = t
		return own.newNeovim()
	}

	t.Run("values, declarations and bounds", func(t *testing.T) {
		start(t).lua("dofile(%q)", filepath.Join(jvmtest.Root(), "testdata", "nvim", "alone.lua"))
	})

	t.Run("says what is missing", func(t *testing.T) {
		v := start(t)
		v.lua("require('tandem').setup({ comand = 'x' })")
		v.lua("require('tandem').setup()")
		v.lua("require('tandem.binary').command = 'no-such-tandem'")
		v.lua("require('tandem.prompts').process('jvm', function(pid) assert(not pid) end)")
		contains(t, v.lua("notes"), `not comand = "x"`, "needs nvim-dap; install", "cannot run no-such-tandem; put tandem on PATH")
		v.command("checkhealth tandem")
		contains(t, v.await("vim.fn.getline(1, '$')", "cannot run no-such-tandem"), "nvim-dap is missing")
	})

	t.Run("a path to the binary is taken as it is", func(t *testing.T) {
		v, folder := start(t), filepath.Join(t.TempDir(), "$HOME")
		if err := errors.Join(os.Mkdir(folder, 0o700), os.Symlink(jvmtest.Binary(t), filepath.Join(folder, "tandem"))); err != nil {
			t.Fatal(err)
		}
		v.lua("vim.uv.chdir(%q); require('tandem.binary').use('./tandem'); vim.uv.chdir('..')", folder)
		contains(t, v.lua("require('tandem.binary').find()"), filepath.Join("$HOME", "tandem"))
	})

	t.Run("signs", func(t *testing.T) {
		v := start(t)
		net, gross := r.line("net"), r.line("gross")
		v.lua("require('tandem.signs').setup()")
		v.lua(`point = function(more) return vim.tbl_extend('force', { id = 'bp-1', owner = { name = 'b\not' }, `+
			`captures = { 'a %% 2' }, stops = 'never', state = 'pending', locations = {}, line = %d }, more) end`, net)
		v.lua(`require('tandem.signs').show({ point({ class = 'shop.Order$1' }), point({ file = 'rder.java' }), `+
			`point({ file = 'Order.java', line = 9999 }), `+
			`point({ id = 'bp-2', stops = 'always', condition = 'c', state = 'bound', locations = { { path = %q, line = %d } } }) })`,
			filepath.Join(r.workspace, "shop", "Order.java"), gross)
		link := filepath.Join(t.TempDir(), "link")
		if err := os.Symlink(r.workspace, link); err != nil {
			t.Fatal(err)
		}
		v.command("edit +%d %s/shop/Order.java", gross, link)
		wanted := fmt.Sprintf("%d ◇ b\\not bp-1: a %% 2 (pending)\n%d ◆ b\\not bp-2: stops, a %% 2 if c", net, gross)
		equal(t, "marks in a file opened later", v.lua("marks()"), wanted)
		equal(t, "at the cursor", v.lua("require('tandem.signs').at_cursor()[1].id"), "bp-2")
		v.lua("again = function() require('tandem.signs').show({ point({ class = 'shop.Order' }) }) end; again()")
		v.lua("vim.api.nvim_buf_set_lines(0, 0, 0, true, { '', '' }); again(); again()")
		wanted = "%d ◇ b\\not bp-1: a %% 2 (pending)"
		equal(t, "a mark that has moved with its line", v.lua("marks()"), fmt.Sprintf(wanted, net+2))
		wanted = fmt.Sprintf(wanted, net)
		v.command("edit!")
		equal(t, "marks after reading it again", v.lua("marks()"), wanted)
		v.lua("require('tandem.signs').show({})")
		equal(t, "marks after their removal", v.lua("marks()"), "")
	})

	t.Run("quickfix keeps the user's list", func(t *testing.T) {
		v := start(t)
		v.lua("vim.fn.setqflist({}, ' ', { title = 'mine' })")
		v.lua("for _ = 1, 2 do require('tandem.quickfix').show('hits', { { path = 'a%%#|.java', line = 3, text = '%%f|1| x' } }) end")
		equal(t, "the list", v.lua("quickfix()"), "hits\na%#|.java:3 %f|1| x")
		v.command("colder")
		equal(t, "the older list", v.lua("quickfix()"), "mine")
	})

	t.Run("picks a JVM", func(t *testing.T) {
		v, own := start(t), *r
		own.t = t
		service, _ := own.service()
		v.lua("choice = '%d '", service.pid)
		v.lua("require('tandem.prompts').process('jvm', function(pid) picked = 'pid ' .. tostring(pid) end)")
		equal(t, "the answer", v.await("picked", "pid"), fmt.Sprint("pid ", service.pid))
	})

	t.Run("suggests the build's tests", func(t *testing.T) {
		v := start(t)
		v.command("cd %s | call writefile([], 'pom.xml') | edit src/test/java/CartTest.java", t.TempDir())
		v.lua("require('tandem.prompts').test_command('jvm', function(command) assert(not command) end)")
		equal(t, "the suggestion", v.lua("offered"), "mvn test -Dtest=CartTest")
	})
}
