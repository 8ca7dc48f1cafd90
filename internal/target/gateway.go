package target

import (
	"context"
	"strings"
)

// Gateway is a Target that web pages are loaded through. Its Info has a Reach, and its Detach closes all its ports.
type Gateway interface {
	// OpenLAN also listens on one of this machine's LAN addresses, in place of any other. Without an address it takes
	// the only one, or fails with an *AddressChoiceError.
	OpenLAN(ctx context.Context, address string) error
}

// Reach says how pages get to a Gateway, and whether any has.
type Reach struct {
	// Local and LAN are the addresses to open, with the run's token. LAN is empty unless it is open.
	Local, LAN string
	// Offers are the addresses that OpenLAN would take, while none is open.
	Offers []string
	// Loads counts the pages that have ever sent a heartbeat, and Open those that still do.
	Loads, Open int
	// Hint says what else came, if that explains a missing heartbeat: requests without the token, a page that blocks our script.
	Hint string
}

// AddressChoiceError refuses to guess which network the person's device is on.
type AddressChoiceError struct{ Candidates []string }

func (e *AddressChoiceError) Error() string {
	return "this machine has several LAN addresses, so lanAddress must name one: " + strings.Join(e.Candidates, ", ")
}
