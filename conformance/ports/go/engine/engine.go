// Package engine turns a verb and its arguments into HTTP requests, as a style describes (specs/core.md).
package engine

import (
	"context"
	"fmt"
	"os"
)

// Engine is never changed once loaded, so calls may run at the same time.
type Engine struct {
	styles []style
}

// Options are those of one call. Each may be left out.
type Options struct {
	ProviderOptions map[string]any
	Getenv          func(name string) string
	OnProgress      func(Progress)
}

// Progress tells of one poll.
type Progress struct {
	Verb   string `json:"verb"`
	JobID  string `json:"jobId"`
	Status string `json:"status"`
}

// Load makes an engine from a JSON list of styles.
func Load(styles []byte) (*Engine, error) {
	var e Engine
	if err := decode(styles, &e.styles); err != nil {
		return nil, fmt.Errorf("style: %w", err)
	}
	for _, s := range e.styles {
		if err := s.check(); err != nil {
			return nil, err
		}
	}
	return &e, nil
}

func (e *Engine) route(verb string) (style, verbEntry, bool) {
	for _, s := range e.styles {
		if entry, ok := s.Verbs[verb]; ok {
			return s, entry, true
		}
	}
	return style{}, verbEntry{}, false
}

// Generate calls a verb. If ctx ends first, the error is that of ctx.
func (e *Engine) Generate(ctx context.Context, verb string, args map[string]any, options Options) (Result, error) {
	s, entry, ok := e.route(verb)
	if !ok {
		return Result{}, fmt.Errorf(`media: no style supports "%s"`, verb)
	}
	body, err := entry.body(verb, args, options.ProviderOptions)
	if err != nil {
		return Result{}, err
	}
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	c := call{verb: verb, style: s, entry: entry, headers: s.expandHeaders(options.Getenv), onProgress: options.OnProgress}
	return c.run(ctx, body)
}
