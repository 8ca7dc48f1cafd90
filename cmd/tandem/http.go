package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tandem-debug/tandem/internal/hub"
	"github.com/tandem-debug/tandem/internal/mcphttp"
)

const (
	tokenVariable      = "TANDEM_MCP_TOKEN"
	defaultIdleTimeout = 10 * time.Minute
)

// httpOptions are those of `tandem mcp --http`.
type httpOptions struct {
	address, tokenFile string
	idleTimeout        time.Duration
	inheritedToken     string
}

// takeToken keeps the token from every program that this process starts, whatever its command.
func (o *httpOptions) takeToken() {
	o.inheritedToken = os.Getenv(tokenVariable)
	os.Unsetenv(tokenVariable)
}

func (o *httpOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.address, "http", "", "serve streamable HTTP at this loopback `address`, such as 127.0.0.1:7337")
	cmd.Flags().StringVar(&o.tokenFile, "token-file", "",
		"with --http: the `file` that holds the bearer token (default: "+tokenVariable+", else a new one is printed)")
	cmd.Flags().DurationVar(&o.idleTimeout, "idle-timeout", defaultIdleTimeout,
		"with --http: end an agent's session after this `duration` with no request or stream open")
}

// wanted reports whether the command line asks for HTTP.
func (o *httpOptions) wanted(cmd *cobra.Command) (bool, error) {
	given := cmd.Flags().Changed
	if !given("http") && (given("token-file") || given("idle-timeout")) {
		return false, errors.New("--token-file and --idle-timeout need --http; see `tandem mcp --help`")
	}
	return given("http"), nil
}

// serve makes each HTTP session a client as options describe it.
func (o *httpOptions) serve(ctx context.Context, out io.Writer, options hub.Options) error {
	if o.idleTimeout <= 0 {
		return fmt.Errorf("--idle-timeout is %v; give a positive duration, such as 10m", o.idleTimeout)
	}
	token, isNew, err := o.token()
	if err != nil {
		return err
	}
	listener, err := mcphttp.Listen(o.address)
	if err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	defer listener.Close()
	banner := fmt.Sprintf("URL: http://%s%s\n", listener.Addr(), mcphttp.Path)
	if isNew {
		banner += "Authorization: Bearer " + token + "\n"
	}
	if _, err := io.WriteString(out, banner); err != nil {
		return err
	}
	return mcphttp.Serve(ctx, listener, mcphttp.Options{
		Token: token, IdleTime: o.idleTimeout,
		Agent: func(ctx context.Context, in io.Reader, out io.Writer) error {
			agent := options
			agent.Input, agent.Output = in, out
			return hub.RunClient(ctx, agent)
		},
	})
}

func (o *httpOptions) token() (token string, isNew bool, err error) {
	origin := tokenVariable
	switch {
	case o.tokenFile != "":
		origin = "--token-file"
		token, err = mcphttp.ReadToken(o.tokenFile)
	case o.inheritedToken != "":
		token, err = o.inheritedToken, mcphttp.CheckToken(o.inheritedToken)
	default:
		return rand.Text(), true, nil
	}
	if err != nil {
		return "", false, fmt.Errorf("%s: %w", origin, err)
	}
	return token, false, nil
}
