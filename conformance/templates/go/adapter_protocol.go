// Speaks the adapter protocol: one JSON message a line, on stdin and stdout. `core` and `clock` need no change here.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// The engine lives while the styles stay the same, so that state which leaks between calls shows.
var kept *engine
var keptStyles string

var latest atomic.Pointer[host] // of the call that is running, or that ran last

// latestHost is for a port that takes these once, when its engine is made.
func latestHost() host {
	h := host{
		OnProgress: func(verb, jobID, status string) { latest.Load().OnProgress(verb, jobID, status) },
		OnEvent:    func(event object) { latest.Load().OnEvent(event) },
		Getenv:     func(name string) string { return latest.Load().Getenv(name) },
	}
	if latest.Load().Clock != nil {
		h.Clock = latestClock{}
	}
	return h
}

func perform(ctx context.Context, c call) (result any, err error) {
	latest.Store(&c.host)
	// The variables stay until the next call, so that work which the port leaves running can still show itself.
	os.Clearenv()
	for name, value := range c.Env {
		os.Setenv(name, value)
	}
	if styles, _ := json.Marshal(c.Styles); kept == nil || string(styles) != keptStyles {
		if kept, err = newEngine(c.Styles, latestHost()); err != nil {
			kept = nil
			return nil, err
		}
		keptStyles = string(styles)
	}
	switch c.Op {
	case "generate":
		result, err = asJSON(kept.generate(ctx, c))
		return withoutNulls(result, false), err
	case "tool":
		result, err = asJSON(kept.callTool(ctx, c))
		return withoutNulls(result, false), err
	case "tools":
		if result, err = asJSON(kept.listTools()); result == nil {
			result = []any{} // a nil slice is an empty one
		}
		return withoutNulls(result, true), err
	}
	return nil, unimplemented("add the op " + c.Op + " to perform() in adapter_protocol.go")
}

// asJSON turns the port's own types into objects and lists.
func asJSON(result any, err error) (value any, _ error) {
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(result)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// A struct has null where the spec leaves a key out. Other fields hold data, which keeps its nulls.
func withoutNulls(value any, atAnyDepth bool) any {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			withoutNulls(item, atAnyDepth)
		}
	case object:
		for key, item := range value {
			switch {
			case item == nil && key == "files":
				value[key] = []any{} // a nil slice is an empty one
			case item == nil:
				delete(value, key)
			case atAnyDepth || key == "files" || key == "parts" || key == "metadata":
				withoutNulls(item, atAnyDepth)
			}
		}
	}
	return value
}

// unimplemented says what is still to write.
type unimplemented string

func (todo unimplemented) Error() string { return "is not finished: " + string(todo) }

func run(ctx context.Context, c call) {
	progress := []object{}
	c.Getenv = func(name string) string { return c.Env[name] }
	c.OnEvent = func(event object) { send(object{"type": "event", "id": c.ID, "event": event}) }
	c.OnProgress = func(verb, jobID, status string) {
		progress = append(progress, object{"verb": verb, "jobId": jobID, "status": status})
		if c.Options["cancelAfterProgress"] == json.Number(fmt.Sprint(len(progress))) {
			c.cancel()
		}
	}
	result, err := perform(ctx, c)
	key := "result"
	if tool, _ := result.(object); ctx.Err() != nil && (err != nil || tool["isError"] == true) {
		key, result = "error", object{"code": "cancelled", "message": "cancelled"}
	} else if errors.As(err, new(unimplemented)) {
		key, result = "error", object{"code": "unimplemented", "message": err.Error()}
	} else if err != nil {
		key, result = "error", object{"message": err.Error()} // `safety` wants more fields here
	}
	send(object{"type": "result", "id": c.ID, key: result, "progress": progress})
}

var out = json.NewEncoder(os.Stdout)
var sending sync.Mutex

func send(message object) {
	sending.Lock()
	defer sending.Unlock()
	if err := out.Encode(message); err != nil {
		panic(err)
	}
}

func main() {
	os.Stdout = os.Stderr      // so that fmt.Println goes to the log
	calls := map[string]call{} // by id, and kept: `time` may come for a call that has ended
	in := json.NewDecoder(os.Stdin)
	in.UseNumber()
	for c := (call{}); in.Decode(&c) == nil; c = (call{}) {
		switch known := calls[c.ID]; {
		case c.Type == "hello":
			capabilities = slices.DeleteFunc(capabilities, func(name string) bool { return c.RealTime && name == "clock" })
			send(object{"type": "hello", "protocol": 1, "name": name, "version": version, "capabilities": capabilities})
		case c.Type == "run":
			ctx, cancel := context.WithCancel(context.Background())
			c.cancel = cancel
			if slices.Contains(capabilities, "clock") {
				c.Clock = &callClock{callID: c.ID}
			}
			calls[c.ID] = call{host: c.host, cancel: cancel}
			go run(ctx, c)
		case c.Type == "time" && known.Clock != nil:
			known.Clock.(*callClock).moveTo(c.NowMs)
		case c.Type == "cancel" && known.cancel != nil:
			known.cancel()
		}
	}
}
