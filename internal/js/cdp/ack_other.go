//go:build !linux

package cdp

import "net"

func acknowledging(conn *net.TCPConn) net.Conn { return conn }
