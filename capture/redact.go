package capture

import (
	"slices"
	"strings"
	"unicode"
)

const mask = "<redacted>"

var (
	// Words that mean a secret wherever they stand in a name, once case and separators are gone.
	secretAnywhere = []string{
		"password", "passwd", "passphrase", "secret", "credential", "authorization",
		"apikey", "accesskey", "privatekey", "signingkey", "encryptionkey",
	}
	// Words that mean one only at the end: accessToken is a secret, tokenizer and tokenType are not.
	secretAtEnd = []string{"token", "cookie", "pwd", "jwt"}
	// A secretary is no secret, and api.key is one name, as properties spell it.
	noise = strings.NewReplacer("_", "", "-", "", "$", "", "secretary", "", "secretari", "", "api.key", "apikey",
		"access.key", "accesskey", "private.key", "privatekey", "signing.key", "signingkey", "encryption.key", "encryptionkey")
)

// NamesSecret reports whether a name, a map key or any name in an expression is a secret's.
func NamesSecret(text string) bool {
	endsName := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	for name := range strings.FieldsFuncSeq(noise.Replace(strings.ToLower(text)), endsName) {
		singular := strings.TrimSuffix(strings.TrimRight(name, "0123456789"), "s")
		if slices.ContainsFunc(secretAnywhere, func(word string) bool { return strings.Contains(name, word) }) ||
			slices.ContainsFunc(secretAtEnd, func(word string) bool { return strings.HasSuffix(singular, word) }) {
			return true
		}
	}
	return false
}

// Redact masks the text in a value that is reached through a secret's name (password, apiKey, authorization…):
// name itself, which may be an expression, or a field or map key inside the value. It also masks what is marked Secret.
// The result shares with v the parts that hold no secret.
func (v Value) Redact(name string) Value {
	masked, _ := v.replaceSecrets(NamesSecret(name), func(secret Value) Value {
		return Value{Kind: KindString, Type: secret.Type, Text: mask, Redacted: true}
	})
	return masked
}

// Secrets returns the texts that Redact masks whatever the value's name, less the empty ones. That of a char[] or
// byte[] is its elements run together.
func (v Value) Secrets() []string {
	var texts []string
	v.replaceSecrets(false, func(secret Value) Value {
		text := appendEach([]byte(secret.Text), secret.Elements, "", func(e Value, out []byte) []byte { return append(out, e.Text...) })
		if len(text) > 0 && !secret.Redacted {
			texts = append(texts, string(text))
		}
		return secret
	})
	return texts
}

// replaceSecrets copies only the way to each secret, so that readers of stored hits share the rest.
func (v Value) replaceSecrets(secret bool, replace func(Value) Value) (_ Value, changed bool) {
	if secret = secret || v.Secret; secret && v.holdsText() {
		return replace(v), true
	}
	secretPair := v.isSecretPair()
	v.Fields = changeSome(v.Fields, &changed, func(field Field) (_ Field, changed bool) {
		field.Value, changed = field.Value.replaceSecrets(secret || NamesSecret(field.Name) || secretPair && field.Name != "key", replace)
		return field, changed
	})
	v.Elements = changeSome(v.Elements, &changed, func(element Value) (Value, bool) { return element.replaceSecrets(secret, replace) })
	v.Entries = changeSome(v.Entries, &changed, func(entry Entry) (Entry, bool) {
		key, keyChanged := entry.Key.replaceSecrets(secret, replace)
		value, valueChanged := entry.Value.replaceSecrets(secret || NamesSecret(entry.Key.Text), replace)
		return Entry{key, value}, keyChanged || valueChanged
	})
	return v, changed
}

// changeSome returns the items themselves if none changes. Otherwise it returns a copy, and sets changed.
func changeSome[T any](items []T, changed *bool, change func(T) (T, bool)) []T {
	copied := false
	for i := range items {
		if item, differs := change(items[i]); differs {
			if !copied {
				items, copied, *changed = slices.Clone(items), true, true
			}
			items[i] = item
		}
	}
	return items
}

// isSecretPair finds a map's entry that is shown as an object, as in an entry set.
func (v Value) isSecretPair() bool {
	return slices.ContainsFunc(v.Fields, func(f Field) bool { return f.Name == "key" && NamesSecret(f.Value.Text) })
}

// holdsText is true of the arrays in which passwords and keys are kept, too.
func (v Value) holdsText() bool {
	return v.Kind == KindString || v.Textual || v.Kind == KindArray && (v.Type == "char[]" || v.Type == "byte[]")
}

// Redact masks the secrets in the result's value and error.
func (r Result) Redact() Result {
	r.Value = r.Value.Redact(r.Expr)
	// A failed call, such as a parse, tends to quote its input.
	if r.Status == StatusError && (r.SecretError || NamesSecret(r.Expr)) {
		if cause, _, quoted := strings.Cut(r.Error, ": "); quoted {
			r.Error = cause + ": " + mask
		}
	}
	return r
}

// Redact masks the secrets in the hit's captures and in its message.
func (h Hit) Redact() Hit { return h.mapResults(Result.Redact) }
