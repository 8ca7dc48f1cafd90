package mcp

import (
	"context"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const method = `1. Form a hypothesis. Try logs and tests first: they may settle it.
2. debug_start, with the few lines that would prove it wrong or right. They are traced with their values, without stopping.
3. Unless the program has ended, reproduce the problem (or ask the person to), then debug_control wait. An empty result says why; reinstrument moves the targets.
4. Report the cause, the evidence and your confidence. Let the person choose the fix.
5. Verify: build the fix, then debug_control reinstrument, which runs an ended program again, and compare.
6. Always end with debug_finish, and tell the person of anything that it could not put back.
Stop a running service only when the person has agreed.`

const investigateInstructions = "Tandem debugs JVM, Python and Node.js programs, and web pages. To find the cause of a bug:\n" + method + `
A person in an editor may share the session: without launch or launchId you join theirs. Leave their stops to them.`

const instructions = "Tandem debugs JVM, Python and Node.js programs, and web pages. To find the cause of a bug:\n" + method + `

The other tools give finer control: start_session, with breakpoints whose captures would settle your question, then list_hits (wait_ms waits for one) and get_output. With no hits, session_status says why.
Stop (mode B, then resume) only when you cannot know beforehand what to capture: a stop has small budgets, and its thread waits until you resume again.
For a program that hangs, get_threads gives deadlocks and what each thread waits for.
A person in an editor may share the session. Without start_session you join theirs and can read their stop; notices tell you what they did. Leave their stops to them unless asked. Call stop_session when done.`

func debugPrompt() (*sdk.Prompt, sdk.PromptHandler) {
	prompt := &sdk.Prompt{
		Name: "debug", Description: "Find the cause of a bug from the values in the running program",
		Arguments: []*sdk.PromptArgument{{Name: "problem", Description: "What goes wrong, and how to reproduce it"}},
	}
	return prompt, func(_ context.Context, request *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		text := "Find the cause of a bug with Tandem's tools, by this method:\n" + method + "\n\n"
		if problem := request.Params.Arguments["problem"]; problem != "" {
			text += "The problem: " + problem
		} else {
			text += "If I have not said what goes wrong, ask me first."
		}
		return &sdk.GetPromptResult{Messages: []*sdk.PromptMessage{{Role: "user", Content: &sdk.TextContent{Text: text}}}}, nil
	}
}

// toolSet is what one agent is offered.
type toolSet struct {
	tools        []tool
	instructions string
	// absent finds mentions of the tools that are left out. It is nil when none is.
	absent *regexp.Regexp
}

func toolSetNamed(name string) toolSet {
	if name != "investigate" {
		return toolSet{tools: allTools(), instructions: instructions}
	}
	set := toolSet{tools: investigationTools(), instructions: investigateInstructions}
	var mentions []string
	for _, t := range allTools() {
		switch {
		case slices.ContainsFunc(set.tools, func(offered tool) bool { return offered.name == t.name }):
		case strings.Contains(t.name, "_"):
			mentions = append(mentions, t.name)
		default: // also an ordinary word
			mentions = append(mentions, "(?:call|use|with) "+t.name, t.name+" waits")
		}
	}
	set.absent = regexp.MustCompile(`\b(?:` + strings.Join(mentions, "|") + `)\b`)
	return set
}

// reword drops the clauses that point to an absent tool. The layers below write their advice for the full set.
// It is for Tandem's own prose, never for the program's text.
func (s toolSet) reword(text string) string {
	if s.absent == nil {
		return text
	}
	for {
		mention := s.absent.FindStringIndex(text)
		if mention == nil {
			return text
		}
		start, end := 0, len(text)
		for _, gap := range clauseGap.FindAllStringIndex(text, -1) {
			if gap[1] <= mention[0] {
				start = gap[0]
			} else if gap[0] >= mention[1] {
				end = min(end, gap[0])
			}
		}
		text = strings.TrimLeft(text[:start]+text[end:], ";., ")
	}
}

var clauseGap = regexp.MustCompile(`[;.] |, or | \(`)
