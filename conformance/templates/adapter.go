// A mediaconform adapter: one JSON message a line on stdin and stdout. Log to stderr only.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
)

type object = map[string]any // its numbers are json.Number, which keeps every digit

var hello = object{"type": "hello", "protocol": 1, "name": "my-go-port", "version": "0.0.0", "capabilities": []string{"core"}}

// ---- Your port: replace these bodies with calls to it. ----

type engine struct{ styles []object }

func newEngine(styles []object) (*engine, error) { return &engine{styles}, nil }

func (e *engine) generate(ctx context.Context, c call) (any, error) {
	return nil, fmt.Errorf(todo, "generate", "RESULT-2")
}

func (e *engine) callTool(ctx context.Context, c call) (object, error) {
	return nil, fmt.Errorf(todo, "callTool", "TOOL-4")
}

func (e *engine) listTools() (any, error) { return nil, fmt.Errorf(todo, "listTools", "TOOL-1") }

const todo = "Next: make %s() in adapter.go call your port. See: mediaconform explain %s"

// ---- The protocol: nothing below needs to change for `core`. ----

type call struct {
	Type, ID, Op, Verb, Tool string
	Styles                   []object
	Args, Options            object // Options may have "providerOptions"
	Env                      map[string]string
	OnProgress               func(verb, jobID, status string) `json:"-"`
}

// The engine lives for as long as the styles stay the same, so that state which leaks between calls shows.
var kept *engine
var keptStyles string

func perform(ctx context.Context, c call) (result any, err error) {
	if styles, _ := json.Marshal(c.Styles); kept == nil || string(styles) != keptStyles {
		if kept, err = newEngine(c.Styles); err != nil {
			kept = nil
			return nil, err
		}
		keptStyles = string(styles)
	}
	switch c.Op {
	case "generate":
		return kept.generate(ctx, c)
	case "tool":
		return kept.callTool(ctx, c)
	case "tools":
		return kept.listTools()
	}
	return nil, fmt.Errorf("unknown op %s", c.Op)
}

func run(c call) object {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	progress := []object{}
	c.OnProgress = func(verb, jobID, status string) {
		progress = append(progress, object{"verb": verb, "jobId": jobID, "status": status})
		if c.Options["cancelAfterProgress"] == json.Number(fmt.Sprint(len(progress))) {
			cancel()
		}
	}
	result, err := perform(ctx, c)
	key := "result"
	if tool, _ := result.(object); ctx.Err() != nil && (err != nil || tool["isError"] == true) {
		key, result = "error", object{"code": "cancelled", "message": "cancelled"}
	} else if err != nil {
		key, result = "error", object{"message": err.Error()}
	}
	return object{"type": "result", "id": c.ID, key: result, "progress": progress}
}

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	in.UseNumber()
	for c := (call{}); in.Decode(&c) == nil; c = (call{}) {
		if c.Type == "hello" {
			out.Encode(hello)
		} else if c.Type == "run" {
			if err := out.Encode(run(c)); err != nil {
				panic(err)
			}
		}
	}
}
