package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode/utf16"
)

// decode reads exactly one JSON value. Numbers stay json.Number, and so keep every digit.
func decode(data []byte, into any) error {
	if !json.Valid(data) {
		return errors.New("not JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// sortedKeys is in byte order, which in UTF-8 is code-point order.
func sortedKeys[V any](object map[string]V) []string {
	keys := make([]string, 0, len(object))
	for key := range object {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

// wholeText gives the plain digits of a whole number, however it was spelled (JSON-1).
func wholeText(number json.Number) (string, bool) {
	exact, ok := new(big.Rat).SetString(number.String())
	if !ok || !exact.IsInt() {
		return "", false
	}
	return exact.Num().String(), true
}

func numberText(number json.Number) string {
	if digits, ok := wholeText(number); ok {
		return digits
	}
	float, err := number.Float64()
	if err != nil {
		return number.String()
	}
	text, _ := json.Marshal(float) // It prints a finite float as JavaScript does (JSON-2).
	return string(text)
}

// asText gives a string as it is, and a number as text.
func asText(value any) (string, bool) {
	switch v := value.(type) {
	case string:
		return v, true
	case json.Number:
		return numberText(v), true
	}
	return "", false
}

// canonical is RFC 8785, with whole numbers kept exact. Equal values (JSON-3) have the same text.
func canonical(value any) string {
	var parts []string
	switch v := value.(type) {
	case nil:
		return "null"
	case string:
		return quote(v)
	case json.Number:
		return numberText(v)
	case []any:
		for _, item := range v {
			parts = append(parts, canonical(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case map[string]any:
		keys := sortedKeys(v)
		slices.SortFunc(keys, func(a, b string) int {
			return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
		})
		for _, key := range keys {
			parts = append(parts, quote(key)+":"+canonical(v[key]))
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	return fmt.Sprint(value)
}

// quote escapes only what it must. encoding/json would escape U+2028 and U+2029 too.
func quote(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		if short := strings.IndexRune("\"\\\b\f\n\r\t", r); short >= 0 {
			quoted.Write([]byte{'\\', `"\bfnrt`[short]})
		} else if r < ' ' {
			fmt.Fprintf(&quoted, `\u%04x`, r)
		} else {
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
