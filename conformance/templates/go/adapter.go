// A mediaconform adapter. This file is yours: make its functions call your port.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	// "example.com/myport"
)

const name, version = "my-go-port", "0.0.0"

// Add "clock" once your port takes its time from c.Clock.
var capabilities = []string{"core"}

type object = map[string]any // its numbers are json.Number, which keeps every digit

// A message from the harness, and what the adapter adds to it. Take from it what your port can use.
type call struct {
	Type, ID, Op, Verb, Tool string
	NowMs                    float64 // of a `time` message
	RealTime                 bool    // of a `hello`
	Styles                   []json.RawMessage
	Args, Options            object            // Options may have "providerOptions"
	Env                      map[string]string // for a port that takes its variables as a value

	OnProgress func(verb, jobID, status string) `json:"-"`
	OnEvent    func(event object)               `json:"-"` // only later capabilities have events
	Clock      *clock                           `json:"-"` // nil until you declare "clock"; see adapter_clock.go
	cancel     context.CancelFunc
}

// ---- Your port: replace these bodies with calls to it. ----

type engine struct{ styles []json.RawMessage }

// Each style is JSON text, for your port to load as it loads a style's file.
func newEngine(styles []json.RawMessage) (*engine, error) { return &engine{styles}, nil }

// During a call, os.Getenv sees the call's variables and no others. ctx cancels the call.
// Return what encoding/json can write, such as your port's own struct.
func (e *engine) generate(ctx context.Context, c call) (any, error) {
	return nil, todo("generate", "RESULT-2")
}

func (e *engine) callTool(ctx context.Context, c call) (any, error) {
	return nil, todo("callTool", "TOOL-4")
}

func (e *engine) listTools() (any, error) { return nil, todo("listTools", "TOOL-1") }

func todo(method, rule string) error {
	return unimplemented(fmt.Sprintf("make %s() in adapter.go call your port. See: mediaconform explain %s", method, rule))
}
