package proxy

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/tandem-debug/tandem/internal/target"
)

// LANAddresses returns the private IPv4 addresses of this machine's connected interfaces.
func LANAddresses() (found []netip.Addr) {
	interfaces, _ := net.Interfaces()
	for _, each := range interfaces {
		const connected = net.FlagUp | net.FlagRunning
		if each.Flags&(connected|net.FlagLoopback) != connected {
			continue
		}
		addresses, _ := each.Addrs()
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().Is4() && prefix.Addr().IsPrivate() {
				found = append(found, prefix.Addr())
			}
		}
	}
	slices.SortFunc(found, netip.Addr.Compare)
	return slices.Compact(found)
}

// Offers returns the addresses that OpenLAN would take.
func (p *Proxy) Offers() (offers []string) {
	for _, address := range p.config.Addresses() {
		offers = append(offers, address.String())
	}
	return offers
}

// Choose returns the LAN address that is named, or without a name the only one.
func (p *Proxy) Choose(name string) (netip.Addr, error) {
	switch offers := p.Offers(); {
	case len(offers) == 0:
		return netip.Addr{}, errors.New("this machine has no private IPv4 address on a connected interface; connect it to the device's network")
	case name == "" && len(offers) > 1:
		return netip.Addr{}, &target.AddressChoiceError{Candidates: offers}
	case name == "":
		return netip.ParseAddr(offers[0])
	case !slices.Contains(offers, name):
		return netip.Addr{}, fmt.Errorf("lanAddress %.60q is not a private address of this machine; give one of %s", name, strings.Join(offers, ", "))
	}
	return netip.ParseAddr(name)
}

// OpenLAN listens on the address that Choose gives, in place of any other.
func (p *Proxy) OpenLAN(name string) error {
	address, err := p.Choose(name)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return errClosed
	}
	if p.lan != nil && p.lan.address.Addr() == address {
		return nil
	}
	opened, err := listen(netip.AddrPortFrom(address, p.port))
	if err != nil {
		opened, err = listen(netip.AddrPortFrom(address, 0))
	}
	if err != nil {
		return fmt.Errorf("cannot listen on %s: %w", address, err)
	}
	if p.lan != nil {
		p.lan.close()
	}
	p.lan = opened
	opened.serve(http.HandlerFunc(p.handle), p.errorLog())
	return nil
}
