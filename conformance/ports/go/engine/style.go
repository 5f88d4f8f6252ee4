package engine

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
)

// Notes (STYLE-1) need no code: encoding/json skips the keys that a struct lacks.
type style struct {
	BaseURL       string
	Headers       map[string]string
	ErrorEnvelope *envelope
	Verbs         map[string]verbEntry
}

type verbEntry struct {
	Mode, Kind         string
	Start              struct{ Method, Path string }
	Defaults           map[string]any
	Args               map[string]string
	IDPath, ResultPath string
	Poll               struct {
		Method, Path, StatusPath, ErrorPath string
		Done, Failed                        []string
		IntervalMs, TimeoutMs               float64
	}
}

type envelope struct {
	CodePath, MessagePath string
	OKValues              []any
}

func (s style) check() error {
	for _, verb := range sortedKeys(s.Verbs) {
		args := s.Verbs[verb].Args
		for _, name := range sortedKeys(args) {
			if args[name] == "" {
				return fmt.Errorf(`style: empty path for argument "%s"`, name)
			}
		}
	}
	return nil
}

var variable = regexp.MustCompile(`\$\{[A-Za-z_][A-Za-z0-9_]*\}`)

func (s style) expandHeaders(getenv func(string) string) http.Header {
	headers := http.Header{}
	for name, value := range s.Headers {
		headers.Set(name, variable.ReplaceAllStringFunc(value, func(found string) string {
			return getenv(found[2 : len(found)-1])
		}))
	}
	return headers
}

// body is that of the start request (ARG-1 to ARG-9).
func (v verbEntry) body(verb string, args, providerOptions map[string]any) ([]byte, error) {
	body := copyObject(v.Defaults)
	for _, name := range sortedKeys(args) {
		if args[name] == nil {
			continue
		}
		path, mapped := v.Args[name]
		if !mapped {
			return nil, fmt.Errorf(`%s: argument "%s" not supported by this style`, verb, name)
		}
		write(body, path, args[name])
	}
	for key, value := range providerOptions {
		body[key] = value
	}
	return json.Marshal(body)
}

// check fails if the reply reports an error. A nil envelope passes every reply.
func (e *envelope) check(reply any) error {
	if e == nil {
		return nil
	}
	code, present := read(reply, e.CodePath)
	if !present {
		return nil
	}
	for _, ok := range e.OKValues {
		if canonical(ok) == canonical(code) {
			return nil
		}
	}
	text, ok := asText(code)
	if !ok {
		text = canonical(code)
	}
	return fmt.Errorf("API error %s: %s", text, stringAt(reply, e.MessagePath))
}
