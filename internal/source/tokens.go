package source

import "strings"

// token is a word, a literal or one character of punctuation.
type token struct {
	text string
	line int
}

// maxTemplateDepth bounds strings inside the templates of Kotlin's strings.
const maxTemplateDepth = 32

// tokenize also marks the lines of the text that tokens are on and that comments start on.
func (t *Text) tokenize(text string) (tokens []token) {
	text = unifyLineEnds(text)
	t.lines = make([]lineKind, strings.Count(strings.TrimSuffix(text, "\n"), "\n")+2)
	l := &lexer{rest: text, kotlin: t.kotlin}
	for line := 1; l.rest != ""; {
		before, kind, word := l.rest, code, ""
		switch c := l.rest[0]; {
		case c == ' ' || c == '\t' || c == '\f' || c == '\n':
			l.skipByte()
			kind = blank
		case l.take("//"):
			l.skipLine()
			kind = comment
		case l.take("/*"):
			l.skipComment()
			kind = comment
		case l.skipLiteral(0):
			word = before[:len(before)-len(l.rest)]
		default:
			if word = l.word(); len(l.rest) == len(before) {
				word = before[:1]
				l.skipByte()
			}
		}
		last := line + strings.Count(before[:len(before)-len(l.rest)], "\n")
		for at := line; at <= last && at < len(t.lines); at++ {
			if kind == code || at == line {
				t.lines[at] = max(t.lines[at], kind)
			}
		}
		if kind == code {
			tokens = append(tokens, token{word, line})
		}
		line = last
	}
	return tokens
}

// skipLiteral skips a string or a character, if one comes next.
func (l *lexer) skipLiteral(depth int) bool {
	var end string
	for _, quote := range []string{`"""`, `"`, `'`} {
		if end == "" && l.take(quote) {
			end = quote
		}
	}
	raw := l.kotlin && len(end) > 1
	for end != "" && l.rest != "" && !l.take(end) {
		switch {
		case len(end) == 1 && l.rest[0] == '\n':
			return true
		case l.kotlin && depth < maxTemplateDepth && l.take("${"):
			l.skipTemplate(depth + 1)
		case !raw && l.take(`\`):
			l.skipByte()
		default:
			l.skipByte()
		}
	}
	if raw { // it may end with quotes of its own
		l.rest = strings.TrimLeft(l.rest, `"`)
	}
	return end != ""
}

func (l *lexer) skipTemplate(depth int) {
	for open := 1; open > 0 && l.rest != ""; {
		switch {
		case l.takeToken("{"):
			open++
		case l.take("}"):
			open--
		case !l.skipLiteral(depth):
			l.skipByte()
		}
	}
}
