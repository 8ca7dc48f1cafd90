package layout

import (
	"strings"

	"github.com/tandem-debug/tandem/internal/jvm/mirror"
)

// SharedField has the value of a variable that SharedVariable recognises.
const SharedField = "element"

// SharedVariable recognises a Kotlin var that a lambda captures, which the compiler moves into an object.
// It returns the generic signature of that object's SharedField.
func SharedVariable(d *mirror.Declaration) (signature string, shared bool) {
	kind, shared := strings.CutPrefix(d.Signature, "Lkotlin/jvm/internal/Ref$")
	if !shared {
		return "", false
	}
	if kind == "ObjectRef;" {
		return "TT;", true
	}
	return mirror.Signature(strings.ToLower(strings.TrimSuffix(kind, "Ref;"))), true
}
