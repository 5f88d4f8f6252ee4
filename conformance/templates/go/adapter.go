// A mediaconform adapter. This file is yours: make its functions call your port.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	// "example.com/myport"
)

const name, version = "my-go-port", "0.0.0"

// Add "clock" once your port takes its time from h.Clock.
var capabilities = []string{"core"}

type object = map[string]any // its numbers are json.Number, which keeps every digit

// Give your port what it can use of these. Each call has its own too, for a port that takes them with each call.
type host struct {
	OnProgress func(verb, jobID, status string)
	OnEvent    func(event object)       // only later capabilities have events
	Getenv     func(name string) string // os.Getenv also sees the call's variables, and no others
	Clock      clock                    // nil until you declare "clock"; see adapter_clock.go
}

// A message from the harness, and what the adapter adds to it.
type call struct {
	Type, ID, Op, Verb, Tool string
	NowMs                    float64 // of a `time` message
	RealTime                 bool    // of a `hello`
	Styles                   []json.RawMessage
	Args, Options            object // Options may have "providerOptions"
	Env                      map[string]string

	host   `json:"-"`
	cancel context.CancelFunc
}

// ---- Your port: replace these bodies with calls to it. ----

type engine struct{ styles []json.RawMessage }

// Each style is JSON text, for your port to load as it loads a style's file.
// The engine serves many calls, and h always speaks for the latest.
func newEngine(styles []json.RawMessage, h host) (*engine, error) {
	// media, err := myport.New(styles, myport.Options{OnProgress: h.OnProgress})
	return &engine{styles}, nil
}

// ctx cancels the call. Return what encoding/json can write, such as your port's own struct.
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
