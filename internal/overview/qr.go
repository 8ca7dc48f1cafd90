package overview

import "rsc.io/qr"

const (
	// quietZone is the light margin that a scanner needs, in modules.
	quietZone = 4
	// A scanner wants dark on light, whatever the terminal's theme.
	blackOnWhite, plainColours = "\x1b[30;107m", "\x1b[0m"
)

// qrCode draws two rows of modules in each line, which makes them square.
func (p *page) qrCode(text string) {
	code, err := qr.Encode(text, qr.L)
	if err != nil {
		p.line("  That address does not fit a QR code.")
		return
	}
	halves := map[[2]bool]string{{false, false}: " ", {true, false}: "▀", {false, true}: "▄", {true, true}: "█"}
	for y := -quietZone; y < code.Size+quietZone; y += 2 {
		p.WriteString("  " + blackOnWhite)
		for x := -quietZone; x < code.Size+quietZone; x++ {
			p.WriteString(halves[[2]bool{code.Black(x, y), code.Black(x, y+1)}])
		}
		p.WriteString(plainColours + "\n")
	}
}
