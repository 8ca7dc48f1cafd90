package capture

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	captureKeyword = "@capture"
	// maxLogMessage is the length in bytes of the longest message.
	maxLogMessage = 16 << 10
)

// LogMessage is a logpoint's declaration: text with {expressions} in it, or "@capture a, b" for captures alone.
type LogMessage struct {
	parts       []messagePart
	expressions []string
}

type messagePart struct {
	text         string
	isExpression bool
}

// ParseLogMessage reads a logpoint's message. A brace is written as \{ or \}.
func ParseLogMessage(message string) (*LogMessage, error) {
	if len(message) > maxLogMessage {
		return nil, fmt.Errorf("the log message has %d bytes, and the limit is %d; shorten it", len(message), maxLogMessage)
	}
	parsed := &LogMessage{}
	if words := strings.Fields(message); len(words) > 0 && words[0] == captureKeyword {
		return parsed, parsed.parseList(strings.TrimSpace(message)[len(captureKeyword):])
	}
	var text strings.Builder
	for at := 0; at < len(message); at++ {
		rest := message[at:]
		switch {
		case strings.HasPrefix(rest, `\{`), strings.HasPrefix(rest, `\}`):
			at++
			text.WriteByte(message[at])
		case rest[0] != '{' || strings.HasPrefix(rest, "{}"):
			text.WriteByte(rest[0])
		default:
			length := expressionLength(rest[1:], '}')
			if 1+length == len(rest) {
				return nil, fmt.Errorf(`the { at column %d of the log message is not closed; write \{ for a plain brace`, at+1)
			}
			expression := parsed.declare(rest[1 : 1+length])
			parsed.parts = append(parsed.parts, messagePart{text: text.String()}, messagePart{expression, true})
			text.Reset()
			at += 1 + length
		}
	}
	parsed.parts = append(parsed.parts, messagePart{text: text.String()})
	return parsed, nil
}

func (m *LogMessage) parseList(list string) error {
	for list != "" {
		length := expressionLength(list, ',')
		if strings.TrimSpace(list[:length]) != "" {
			m.declare(list[:length])
		}
		list = list[min(length+1, len(list)):]
	}
	if len(m.expressions) == 0 {
		return errors.New("@capture names no value; write, for example, @capture order.id, order.items")
	}
	return nil
}

func (m *LogMessage) declare(expression string) string {
	expression = strings.TrimSpace(expression)
	if !slices.Contains(m.expressions, expression) {
		m.expressions = append(m.expressions, expression)
	}
	return expression
}

// expressionLength finds the first terminator outside brackets and quotes, or the end of text.
func expressionLength(text string, terminator byte) int {
	var quote byte
	depth := 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case quote != 0 && c == '\\':
			at++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == terminator && depth <= 0:
			return at
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		}
	}
	return len(text)
}

// Expressions returns what the message captures, each once, in order.
func (m *LogMessage) Expressions() []string { return slices.Clone(m.expressions) }

// Fill sets the hit's Message from its captures. A message of captures alone leaves it empty.
func (m *LogMessage) Fill(hit *Hit) {
	var text strings.Builder
	for _, part := range m.parts {
		at := slices.IndexFunc(hit.Captures, func(r Result) bool { return r.Expr == part.text })
		switch {
		case !part.isExpression || at < 0:
			text.WriteString(part.text)
		case hit.Captures[at].Value.Textual:
			text.WriteString(hit.Captures[at].Value.Text + hit.Captures[at].Value.cutMark())
		default:
			text.WriteString(hit.Captures[at].String())
		}
	}
	hit.Message, hit.logMessage = text.String(), m
}
