package printable

import "testing"

func TestNothingSteersATerminal(t *testing.T) {
	const text = "é <'\"\r\n\t\r\x1b\x7f\u009b\u202e\U000e0001 a\u200db"
	const rest = `\u001b\u007f\u009b\u202e\udb40\udc01` + " a\u200db"
	asJSON, err := JSON(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ got, want string }{
		{Line(text), `é <'"\r\n\t\r` + rest},
		{Lines(text), "é <'\"\n\t" + `\r` + rest},
		{asJSON, `"é <'\"\r\n\t\r` + rest + "\"\n"},
		{Line("a\x9b2J"), "a\ufffd2J"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
