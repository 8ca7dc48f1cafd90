package dap

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/google/go-dap"
)

// maxClientName bounds the name that other clients see.
const maxClientName = 80

// initializeArguments uses pointers where absent means true, which go-dap would read as false.
type initializeArguments struct {
	dap.InitializeRequestArguments
	LinesStartAt1   *bool `json:"linesStartAt1"`
	ColumnsStartAt1 *bool `json:"columnsStartAt1"`
	// Newer than go-dap.
	SupportsANSIStyling bool `json:"supportsANSIStyling"`
}

// dialect is how an editor counts and names things. The session counts from 1 and uses the system's paths.
type dialect struct {
	firstLine, firstColumn int
	uris                   bool
	showsTypes             bool
	refetches              bool // it takes the invalidated event
	hasTerminal            bool
	readsEscapes           bool // it interprets escape sequences itself, so none reaches a terminal
	// missesFirstStop is Helix, which makes an adapter the active one only after it has handled a stopped event.
	missesFirstStop bool
}

func (c *connection) initialize(_ context.Context, arguments initializeArguments) (any, error) {
	d := dialect{
		firstLine: firstNumber(arguments.LinesStartAt1), firstColumn: firstNumber(arguments.ColumnsStartAt1),
		uris: arguments.PathFormat == "uri", showsTypes: arguments.SupportsVariableType, refetches: arguments.SupportsInvalidatedEvent,
		hasTerminal: arguments.SupportsRunInTerminalRequest, missesFirstStop: arguments.ClientID == "hx",
		readsEscapes: arguments.SupportsANSIStyling,
	}
	if !d.uris && cmp.Or(arguments.PathFormat, "path") != "path" {
		return nil, fmt.Errorf(`pathFormat is %q; give "path" or "uri"`, arguments.PathFormat)
	}
	c.dialect.Store(&d)
	c.client.SetName(clip(printable(cmp.Or(arguments.ClientName, arguments.ClientID)), maxClientName))
	return dap.Capabilities{
		SupportsConfigurationDoneRequest:   true,
		SupportsConditionalBreakpoints:     true,
		SupportsHitConditionalBreakpoints:  true,
		SupportsLogPoints:                  true,
		SupportsFunctionBreakpoints:        true,
		SupportsEvaluateForHovers:          true,
		SupportsDelayedStackTraceLoading:   true,
		SupportsRestartRequest:             true,
		SupportsTerminateRequest:           true,
		SupportsSetVariable:                true,
		SupportsSetExpression:              true,
		SupportsClipboardContext:           true,
		SupportsValueFormattingOptions:     true,
		SupportsCompletionsRequest:         true,
		CompletionTriggerCharacters:        []string{"."},
		SupportsBreakpointLocationsRequest: true,
		SupportsDataBreakpoints:            true,
		SupportsStepInTargetsRequest:       true,
		SupportsRestartFrame:               true,
		SupportsCancelRequest:              true,
		SupportsExceptionInfoRequest:       true,
		SupportsExceptionFilterOptions:     true,
		ExceptionBreakpointFilters:         exceptionFilters(),
	}, nil
}

func firstNumber(startsAt1 *bool) int {
	if startsAt1 != nil && !*startsAt1 {
		return 0
	}
	return 1
}

func (d *dialect) lineIn(line int) int { return line + 1 - d.firstLine }

// lineOut gives 0 for a line that is not known.
func (d *dialect) lineOut(line int) int { return max(0, line-1+d.firstLine) }

// pathIn takes a file URI from any editor, since some send one whatever they declared.
func (d *dialect) pathIn(path string) (string, error) {
	if !strings.HasPrefix(path, "file:") && !strings.Contains(path, "://") {
		return path, nil
	}
	uri, err := url.Parse(path)
	if err != nil || uri.Scheme != "file" {
		return "", fmt.Errorf("%s is not a file on disk; set a function breakpoint in it instead", path)
	}
	if uri.Host != "" && uri.Host != "localhost" {
		return filepath.FromSlash("//" + uri.Host + uri.Path), nil
	}
	if withDrive := strings.TrimPrefix(uri.Path, "/"); filepath.VolumeName(withDrive) != "" {
		return filepath.FromSlash(withDrive), nil
	}
	return filepath.FromSlash(uri.Path), nil
}

// sourceOut gives nil for an empty path.
func (d *dialect) sourceOut(path string) *dap.Source {
	if path == "" {
		return nil
	}
	source := &dap.Source{Name: printable(filepath.Base(path)), Path: path}
	if d.uris {
		source.Path = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	}
	return source
}

func (d *dialect) typeOut(name string) string {
	if !d.showsTypes {
		return ""
	}
	return printable(name)
}
