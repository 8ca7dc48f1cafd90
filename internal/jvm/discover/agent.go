package discover

import (
	"regexp"
	"strconv"
	"strings"
)

var agentSyntax = regexp.MustCompile(`^(?:-agentlib:jdwp=|-Xrunjdwp:|-agentpath:[^=]*jdwp\.(?:so|dylib|dll)=)(.*)$`)

// agentOptions are the settings of a debug agent.
type agentOptions struct {
	server       bool
	sharedMemory bool
	mayStartLate bool // it listens only after some event, so a silent agent need not be a busy one
	address      string
	host         string // as written, without brackets
	port         int    // 0 lets the agent choose
}

func parseAgent(option string) (agent agentOptions, ok bool) {
	match := agentSyntax.FindStringSubmatch(option)
	if match == nil {
		return agent, false
	}
	for setting := range strings.SplitSeq(match[1], ",") {
		switch name, value, _ := strings.Cut(setting, "="); name {
		case "server":
			agent.server = value == "y"
		case "transport":
			agent.sharedMemory = value == "dt_shmem"
		case "address":
			agent.address = value
		case "onthrow", "onuncaught", "onjcmd":
			agent.mayStartLate = agent.mayStartLate || value != "n"
		}
	}
	agent.host, agent.port = splitAddress(agent.address)
	return agent, true
}

// splitAddress splits at the last colon, as the agent does: an IPv6 host needs no brackets, and a port needs no host.
func splitAddress(address string) (host string, port int) {
	colon := strings.LastIndexByte(address, ':')
	if number, err := strconv.ParseUint(address[colon+1:], 10, 16); err == nil {
		port = int(number)
	}
	return strings.Trim(address[:max(colon, 0)], "[]"), port
}

// dialHost turns the names for this machine into a loopback address.
func dialHost(host string) string {
	switch host {
	case "", "*", "0.0.0.0", "localhost":
		return "127.0.0.1"
	case "::":
		return "::1"
	}
	return host
}
