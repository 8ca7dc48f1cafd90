package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/tandem-debug/tandem/capture"
	"github.com/tandem-debug/tandem/internal/target"
)

// SiteKind says what a place means to a range.
type SiteKind string

// The kinds of TraceSite.
const (
	SiteLine    SiteKind = "line"    // a line in the range
	SiteOutside SiteKind = "outside" // a line of the same function outside it, which an activation leaves by
	SiteReturn  SiteKind = "return"  // where the function returns from the range
)

// TraceSite is one place of a range trace. The runtime has it as Traced.
type TraceSite struct {
	Names `json:"-"`
	// Function tells the enclosing function from the range's others, and FunctionName is its name.
	Function     int      `json:"function"`
	FunctionName string   `json:"-"`
	Kind         SiteKind `json:"kind"`
	// A site on the Line of the one before is a hit only if its Order is no higher, as in a loop's next round.
	Line  int `json:"line"`
	Order int `json:"order"`
	// First says that a frame can only begin an activation here.
	First bool `json:"first"`

	// Resumable marks a function that has an await or a yield.
	Resumable bool `json:"resumable"`
	Async     bool `json:"async"`
	Generator bool `json:"-"`
	// Suspends marks a statement that has one, and Nests one that will wait for the function that it calls.
	Suspends bool `json:"suspends"`
	Nests    bool `json:"nests"`

	// Guarded and Finalized say that an exception here meets a catch, or a finally, in the function.
	Guarded   bool `json:"guarded"`
	Finalized bool `json:"finalized"`
	InFinally bool `json:"inFinally"`
	// Catches number the catch blocks around it, innermost first. Caught is that one's parameter, as the engine has it.
	Catches []int  `json:"-"`
	Caught  string `json:"-"`

	// Result is what a line's statement returns, as the engine has it. Computed marks a SiteReturn that may have a result.
	Result   string `json:"-"`
	Computed bool   `json:"computed"`
	// Unseen marks a line that returns without a SiteReturn. V8 has none for a return through a finally or out of a for-of.
	Unseen bool `json:"unseen"`

	// Variables are the source's names to show. Outer are those of them that are not the function's own. Fixed are
	// those that are never assigned again, and so tell an activation from others that are suspended.
	Variables, Outer, Fixed []string `json:"-"`
}

// TraceSite is Site for a range.
func (r *Remote) TraceSite(ctx context.Context, id target.BreakpointID, number int, at TraceSite) (string, error) {
	names := at.Names
	names.Spellings = map[string]string{}
	maps.Copy(names.Spellings, at.Spellings)
	return r.addSite(ctx, id, number, names, func(slots *table) any {
		variables := make([]params, len(at.Variables))
		for i, name := range at.Variables {
			variables[i] = params{
				"slot": slots.slot(variableSlot, name), "outer": slices.Contains(at.Outer, name), "fixed": name == "this" || slices.Contains(at.Fixed, name),
			}
		}
		return struct {
			TraceSite
			Awaits       bool        `json:"awaits"`
			Variables    []params    `json:"variables"`
			Catches      []int       `json:"catches"`
			Caught       *expression `json:"caught"`
			Returns      bool        `json:"returns"`
			Result       *expression `json:"result"`
			SecretResult bool        `json:"secretResult"`
		}{
			at, at.Resumable && !at.Generator, variables, append([]int{}, at.Catches...), slots.addReading(at.Caught, names), at.Result != "", slots.addReading(at.Result, names),
			capture.NamesSecret(at.FunctionName),
		}
	})
}

const aliasPrefix = "$tandem$"

// addReading adds a piece of the program's own code, if evaluating it again is sure to give the very same value:
// it calls, assigns and creates nothing. Its names are the engine's, so they get aliases that no source's name can change.
func (t *table) addReading(code string, names Names) *expression {
	var text strings.Builder
	lexer, afterOperand, afterDot := js.NewLexer(parse.NewInputString(code)), false, false
	for kind, word := lexer.Next(); kind != js.ErrorToken; kind, word = lexer.Next() {
		operand := true
		switch {
		case kind == js.WhitespaceToken, kind == js.LineTerminatorToken, kind == js.CommentToken, kind == js.CommentLineTerminatorToken:
			text.WriteByte(' ')
			continue
		case afterDot && js.IsIdentifierName(kind):
		case js.IsIdentifier(kind) && string(word) != "arguments":
			names.Spellings[aliasPrefix+string(word)] = string(word)
			text.WriteString(aliasPrefix)
		case js.IsNumeric(kind), slices.Contains(readingOperands, kind):
		case afterOperand && slices.Contains(readingSuffixes, kind), !afterOperand && !afterDot && slices.Contains(readingPrefixes, kind):
			operand = kind == js.TemplateEndToken
		default:
			return nil
		}
		text.Write(word)
		afterOperand, afterDot = operand, kind == js.DotToken || kind == js.OptChainToken
	}
	trial := table{slices.Clone(t.slots)}
	read, err := trial.add(text.String())
	if err != nil || read.Native >= 0 {
		return nil
	}
	*t = trial
	return read
}

// The tokens that such code may have: as an operand or its end, after one, and before one.
var (
	readingOperands = []js.TokenType{js.StringToken, js.ThisToken, js.NullToken, js.TrueToken, js.FalseToken, js.CloseParenToken, js.CloseBracketToken}
	readingSuffixes = []js.TokenType{
		js.DotToken, js.OptChainToken, js.OpenBracketToken, js.QuestionToken, js.ColonToken, js.TemplateMiddleToken, js.TemplateEndToken,
		js.AddToken, js.SubToken, js.MulToken, js.DivToken, js.ModToken, js.ExpToken, js.AndToken, js.OrToken, js.NullishToken,
		js.EqEqToken, js.EqEqEqToken, js.NotEqToken, js.NotEqEqToken, js.LtToken, js.LtEqToken, js.GtToken, js.GtEqToken,
		js.BitAndToken, js.BitOrToken, js.BitXorToken, js.LtLtToken, js.GtGtToken, js.GtGtGtToken,
	}
	readingPrefixes = []js.TokenType{js.OpenParenToken, js.NotToken, js.SubToken, js.AddToken, js.BitNotToken, js.TypeofToken, js.VoidToken, js.TemplateStartToken}
)

// Returned records the hit of a Pass with capture.PhaseReturn. value is the call frame's returnValue.
func (r *Remote) Returned(ctx context.Context, pass Pass, value json.RawMessage) error {
	var result struct {
		remoteObject
		Subtype string
	}
	err := json.Unmarshal(value, &result)
	fulfilled := result.remoteObject
	if err == nil && result.Subtype == "promise" {
		fulfilled, err = r.fulfilment(ctx, result.remoteObject)
	}
	if err == nil {
		_, err = r.invokeWith(ctx, "returned", byValue(pass.Site), result.remoteObject, fulfilled)
	}
	return err
}

// fulfilment returns a promise's value, or the promise itself if it has none.
func (r *Remote) fulfilment(ctx context.Context, promise remoteObject) (remoteObject, error) {
	var reply struct {
		InternalProperties []struct {
			Name  string
			Value remoteObject
		}
	}
	err := r.caller.Call(ctx, "Runtime.getProperties", params{"objectId": promise.ObjectID, "ownProperties": true}, &reply)
	internal := map[string]remoteObject{}
	for _, property := range reply.InternalProperties {
		internal[property.Name] = property.Value
	}
	if string(internal["[[PromiseState]]"].Value) == `"fulfilled"` {
		return internal["[[PromiseResult]]"], err
	}
	return promise, err
}

// Surfacing is a paused frame, on the line of a site, that an exception may reach.
type Surfacing struct {
	FrameID string
	Site    int
	// Depth counts that frame and those below it.
	Depth int
	// Sure says that it will. Otherwise the runtime tells from what the frame does next.
	Sure bool
}

// Threw tells the traces of an exception. The frames come innermost first.
func (r *Remote) Threw(ctx context.Context, exception json.RawMessage, frames []Surfacing) error {
	ref, err := r.hold(ctx, exception)
	if err != nil {
		return err
	}
	for _, frame := range frames {
		r.mu.Lock()
		at, known := r.sites[frame.Site]
		r.mu.Unlock()
		if known && err == nil {
			err = r.bounded(ctx, frame.FrameID, 0, nil, "threw", frame.Site, frame.Depth, code(heldText(ref)), frame.Sure, code(at.reader))
		}
	}
	return errors.Join(err, r.invoke(ctx, nil, "drop", ref))
}

func objectOf(raw json.RawMessage) (object remoteObject, err error) {
	if len(raw) > 0 {
		err = json.Unmarshal(raw, &object)
	}
	return object, err
}

// hold gives a Runtime.RemoteObject a handle in the runtime.
func (r *Remote) hold(ctx context.Context, raw json.RawMessage) (ref int, err error) {
	object, err := objectOf(raw)
	if err != nil {
		return 0, err
	}
	held, err := r.invokeWith(ctx, "hold", object)
	if err != nil {
		return 0, err
	}
	err = json.Unmarshal(held.Value, &ref)
	return ref, err
}

func heldText(ref int) string { return fmt.Sprintf("%s.held(%d)", global, ref) }
