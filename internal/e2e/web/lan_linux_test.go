//go:build all

package web

import (
	"fmt"
	"image"
	"image/color"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"

	"github.com/tandem-debug/tandem/internal/jstest"
	"github.com/tandem-debug/tandem/internal/jvmtest"
)

// The addresses of the developer's machine. They exist only in the test's namespaces, which have no other link.
const (
	firstAddress  = "10.77.0.1"
	secondAddress = "192.168.77.1"
)

// outerNamespace tells the test that it is the copy which runs in a namespace of its own, and names the one that it left.
const outerNamespace = "TANDEM_TEST_OUTER_NAMESPACE"

func TestFromAnotherDevice(t *testing.T) {
	t.Parallel()
	if !inOwnNamespace(t) {
		return
	}
	onPhone := connectPhone(t)
	s := newScene(t)
	phone := startBrowser(t, onPhone, firstAddress, secondAddress)
	request := args{"url": s.devServer, "targets": []args{s.target(pricingFile, "TOTAL_START", "TOTAL_END")}}
	switchEndpoint := args{"action": "switch_endpoint"}
	overLAN := func(address, host string) string {
		at := parsed(t, address)
		at.Host = host + ":" + at.Port()
		return at.String()
	}
	finish := func() {
		t.Helper()
		s.expect("debug_finish", args{"outcome": "diagnosed"}, want{"notRestored": []string{}})
		s.expectListening()
	}

	local := s.expect("debug_start", merged(request, args{"reproductionScope": "local"}), want{"lanUrl": nil}).Text("openUrl")
	s.expect("debug_control", shortWait, want{"targets.0.empty": "no_heartbeat", "candidates": nil})
	contains(t, s.agent.Refused(t, "debug_control", switchEndpoint, "").Text("error"), "local")
	s.expectListening(local)
	equal(t, "a local proxy, from the phone", phone.visit(overLAN(local, firstAddress)), refused)
	finish()

	local = s.expect("debug_start", request, want{"lanUrl": nil, "candidates": nil}).Text("openUrl")
	s.expect("debug_control", shortWait, want{"targets.0.empty": "no_heartbeat", "candidates": []string{firstAddress}, "lanUrl": nil})
	equal(t, "a proxy that has only offered, from the phone", phone.visit(overLAN(local, firstAddress)), refused)
	lan := s.expect("debug_control", switchEndpoint, want{"openUrl": local, "candidates": nil}).Text("lanUrl")
	s.expectListening(local, lan)
	equal(t, "the LAN address, without the token", phone.visit(withoutToken(t, lan)), "403")
	equal(t, "the dev server, from the phone", phone.visit(overLAN(s.devServer, firstAddress)), refused)
	put := s.capture(shopFile, "PUT", "item.name", "count")
	scanned := scan(t, s.command("status"))
	equal(t, "the QR code", scanned, lan)
	phone.openShop(scanned)
	phone.click("tea")
	s.edit(shopFile, ">Tea shop<", ">Tea shop on a phone<", "items.length + 1", "items.length + 101")
	phone.awaitText("heading", "Tea shop on a phone")
	phone.click("cup", "checkout", "pay")
	s.expectHits(put, "tea 1", "cup 102")
	s.expectTrace(s.expect("debug_control", args{"action": "wait"}, want{"pages": 1}).Text("trace"), pricingFile, "DISCOUNT", "discount=140", "TOTAL_END", "returns 1260")
	phone.expectOneLoadThrough(lan)
	finish()
	equal(t, "the LAN address after the finish", phone.visit(lan), refused)

	ip(t, nil, "address add "+secondAddress+"/24 dev desk")
	request["reproductionScope"] = "lan"
	s.agent.Refused(t, "debug_start", request, "").Expect(t, want{"code": "CONFIRMATION_REQUIRED", "candidates": []string{firstAddress, secondAddress}})
	s.expectListening()
	started := s.expect("debug_start", merged(request, args{"lanAddress": secondAddress}), nil)
	lan = started.Text("lanUrl")
	equal(t, "the chosen address", parsed(t, lan).Hostname(), secondAddress)
	s.expectListening(started.Text("openUrl"), lan)
	equal(t, "the other address", phone.visit(overLAN(lan, firstAddress)), refused)
	phone.openShop(lan)
	phone.click("cup", "checkout", "pay")
	s.expectTrace(s.expect("debug_control", args{"action": "wait"}, nil).Text("trace"), pricingFile, "TOTAL_END", "returns 450")
	finish()
	s.expectFilesUnchanged()
}

// inOwnNamespace is true in a copy of the test that has a network to itself, as has all that it starts.
// In the original it runs that copy, and takes on its result.
func inOwnNamespace(t *testing.T) bool {
	namespace, err := os.Readlink("/proc/self/ns/net")
	check(t, err)
	if outer := os.Getenv(outerNamespace); outer != "" {
		if outer == namespace {
			t.Fatal("the test is still on the machine's own network")
		}
		return true
	}
	if os.Geteuid() != 0 {
		fmt.Fprintf(os.Stderr, "SKIPPED %s: needs root, to make network namespaces\n", t.Name())
		t.Skip("needs root")
	}
	for _, tool := range []string{"ip", "nsenter"} {
		if _, err := exec.LookPath(tool); err != nil {
			jvmtest.Missing(t, tool+" on PATH")
		}
	}
	_, _, _, _ = jstest.Node(t), jstest.Chromium(t), packages(t), jvmtest.Binary(t)
	self, err := os.Executable()
	check(t, err)
	var printed strings.Builder
	cmd := exec.Command(self, "-test.run=^"+t.Name()+"$", "-test.v", "-test.timeout=10m")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), outerNamespace+"="+namespace), &printed, &printed
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if err := cmd.Start(); err != nil {
		jvmtest.Missing(t, "the privilege to make a network namespace: "+err.Error())
	}
	if err := cmd.Wait(); err != nil || !strings.Contains(printed.String(), "--- PASS: "+t.Name()) {
		t.Errorf("in its namespace: %v\n%s", err, &printed)
	}
	return false
}

// connectPhone makes a second namespace at the other end of a cable, and returns the command that runs a program in it.
func connectPhone(t *testing.T) (onPhone []string) {
	holder := exec.Command("cat") // which keeps the namespace until its input ends
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	input, err := holder.StdinPipe()
	check(t, err)
	check(t, holder.Start())
	t.Cleanup(func() {
		input.Close()
		_ = holder.Wait()
	})
	pid := strconv.Itoa(holder.Process.Pid)
	onPhone = []string{"nsenter", "--target", pid, "--net", "--"}
	// An IPv6 address would come a moment late, and Chromium drops its connections when the network changes.
	ip(t, nil, "link set lo up", "link add desk type veth peer name phone netns "+pid, "link set desk addrgenmode none",
		"address add "+firstAddress+"/24 dev desk", "link set desk up")
	ip(t, onPhone, "link set lo up", "link set phone addrgenmode none",
		"address add 10.77.0.2/24 dev phone", "address add 192.168.77.2/24 dev phone", "link set phone up")
	return onPhone
}

func ip(t *testing.T, wrapper []string, commands ...string) {
	t.Helper()
	argv := slices.Concat(wrapper, []string{"ip", "-batch", "-"})
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = strings.NewReader(strings.Join(commands, "\n") + "\n")
	if printed, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("ip %q: %v\n%s", commands, err, printed)
	}
}

// scan draws the black-on-white lines of some output as a dark terminal does, and reads the picture as a phone would.
func scan(t *testing.T, printed string) string {
	t.Helper()
	const pixels, margin = 4, 2
	rows := regexp.MustCompile("\x1b\\[30;107m([ ▀▄█]+)\x1b\\[0m").FindAllStringSubmatch(printed, -1)
	if len(rows) == 0 {
		t.Fatalf("there is no QR code in:\n%s", printed)
	}
	side := (2*len(rows) + 2*margin) * pixels
	screen := image.NewGray(image.Rect(0, 0, side, side))
	for y := range 2 * len(rows) * pixels {
		cells, light := []rune(rows[y/pixels/2][1]), []string{" ▄", " ▀"}[y/pixels%2]
		for x := range len(cells) * pixels {
			if strings.ContainsRune(light, cells[x/pixels]) {
				screen.Set(x+margin*pixels, y+margin*pixels, color.White)
			}
		}
	}
	bitmap, err := gozxing.NewBinaryBitmapFromImage(screen)
	check(t, err)
	found, err := qrcode.NewQRCodeReader().Decode(bitmap, nil)
	if err != nil {
		t.Fatalf("the QR code cannot be read: %v\n%s", err, printed)
	}
	return found.GetText()
}
