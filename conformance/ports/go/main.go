// Command goport puts the engine behind the adapter protocol (specs/adapter-protocol.md).
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"goport/engine"
	"goport/media"
)

type object = map[string]any

// message is a line from the harness.
type message struct {
	Type, ID, Op, Verb, Tool string
	Styles                   json.RawMessage
	Args                     object
	Env                      map[string]string
	Options                  struct {
		ProviderOptions     object
		CancelAfterProgress int
	}

	// The keys of the bytes ops. encoding/json reads a []byte from base64.
	Data, Pixels  []byte
	Bounds        media.Bounds
	Width, Height int
	Alpha         bool
	Keyword, Text string
}

// adapter keeps its engine for as long as the styles stay the same.
type adapter struct {
	styles json.RawMessage
	engine *engine.Engine
}

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	in.UseNumber()
	var a adapter
	for {
		var m message
		err := in.Decode(&m)
		switch {
		case err == io.EOF:
			return
		case err == nil && m.Type == "hello":
			err = out.Encode(object{
				"type": "hello", "protocol": 1, "name": "go", "version": "0.1.0",
				"capabilities": []string{"core", "bytes"},
			})
		case err == nil && m.Type == "run":
			err = out.Encode(a.answer(m))
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func (a *adapter) answer(m message) object {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var progress []engine.Progress
	result, err := a.perform(ctx, m, engine.Options{
		ProviderOptions: m.Options.ProviderOptions,
		Getenv:          func(name string) string { return m.Env[name] },
		OnProgress: func(update engine.Progress) {
			if progress = append(progress, update); len(progress) == m.Options.CancelAfterProgress {
				cancel()
			}
		},
	})
	if err != nil {
		return object{"type": "result", "id": m.ID, "error": describe(err), "progress": progress}
	}
	return object{"type": "result", "id": m.ID, "result": result, "progress": progress}
}

func (a *adapter) perform(ctx context.Context, m message, options engine.Options) (any, error) {
	switch m.Op {
	case "sniff":
		if info := media.Sniff(m.Data); info.MimeType != "" {
			return struct {
				media.Info
				Extension string `json:"extension"`
			}{info, info.Extension()}, nil
		}
		return object{"mimeType": nil}, nil
	case "validate":
		return media.Validate(m.Data, m.Bounds)
	case "encodePng":
		return digest(media.EncodePNG(m.Width, m.Height, m.Pixels, m.Alpha))
	case "insertText":
		return digest(media.InsertText(m.Data, m.Keyword, m.Text))
	}
	if a.engine == nil || !bytes.Equal(a.styles, m.Styles) {
		loaded, err := engine.Load(m.Styles)
		if err != nil {
			return nil, err
		}
		a.styles, a.engine = m.Styles, loaded
	}
	switch m.Op {
	case "generate":
		return a.engine.Generate(ctx, m.Verb, m.Args, options)
	case "tool":
		return a.engine.CallTool(ctx, m.Tool, m.Args, options)
	case "tools":
		return a.engine.Tools(), nil
	}
	return nil, fmt.Errorf("unknown op %q", m.Op)
}

func digest(file []byte, err error) (object, error) {
	return object{"size": len(file), "sha256": fmt.Sprintf("%x", sha256.Sum256(file))}, err
}

func describe(err error) object {
	fields := object{"message": err.Error()}
	var coded *media.Error
	if errors.As(err, &coded) {
		fields["code"] = coded.Code
	} else if errors.Is(err, context.Canceled) {
		fields["code"] = "cancelled"
	}
	return fields
}
