package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	defaultInterval = 5 * time.Second
	defaultTimeout  = 10 * time.Minute
)

// call is one call's talk with its provider.
type call struct {
	verb       string
	style      style
	entry      verbEntry
	headers    http.Header
	onProgress func(Progress)
	jobID      string
}

func durationOr(ms float64, fallback time.Duration) time.Duration {
	if ms <= 0 {
		return fallback
	}
	return time.Duration(ms) * time.Millisecond
}

func methodOr(method, fallback string) string {
	if method == "" {
		return fallback
	}
	return strings.ToUpper(method)
}

// run holds the whole call to its deadline.
func (c *call) run(caller context.Context, body []byte) (Result, error) {
	timeout := durationOr(c.entry.Poll.TimeoutMs, defaultTimeout)
	ctx, cancel := context.WithTimeout(caller, timeout)
	defer cancel()
	result, err := c.startAndPoll(ctx, body)
	switch {
	case err == nil || ctx.Err() == nil:
		return result, err
	case caller.Err() != nil:
		return Result{}, caller.Err()
	case c.jobID == "":
		return Result{}, fmt.Errorf("%s: timed out after %dms", c.verb, timeout.Milliseconds())
	}
	return Result{}, fmt.Errorf("job %s timed out after %dms", c.jobID, timeout.Milliseconds())
}

func (c *call) startAndPoll(ctx context.Context, body []byte) (Result, error) {
	reply, err := c.ask(ctx, methodOr(c.entry.Start.Method, http.MethodPost), c.entry.Start.Path, body)
	if err != nil {
		return Result{}, err
	}
	if c.entry.Mode != "async" {
		return c.result(reply, "completed")
	}
	if c.jobID = readJobID(reply, c.entry.IDPath); c.jobID == "" {
		return Result{}, fmt.Errorf("%s: no job id at %s", c.verb, c.entry.IDPath)
	}
	return c.awaitJob(ctx)
}

func (c *call) awaitJob(ctx context.Context) (Result, error) {
	poll := c.entry.Poll
	// QueryEscape spares the characters of ID-3, but writes a space as "+".
	path := strings.ReplaceAll(poll.Path, "{id}", strings.ReplaceAll(url.QueryEscape(c.jobID), "+", "%20"))
	for {
		if err := wait(ctx, durationOr(poll.IntervalMs, defaultInterval)); err != nil {
			return Result{}, err
		}
		reply, err := c.ask(ctx, methodOr(poll.Method, http.MethodGet), path, nil)
		if err != nil {
			return Result{}, err
		}
		value, _ := read(reply, poll.StatusPath)
		status, _ := asText(value)
		if c.onProgress != nil {
			c.onProgress(Progress{c.verb, c.jobID, status})
		}
		if slices.Contains(poll.Done, status) {
			return c.result(reply, status)
		}
		if slices.Contains(poll.Failed, status) {
			if reason := stringAt(reply, poll.ErrorPath); reason != "" {
				return Result{}, fmt.Errorf("job %s %s: %s", c.jobID, status, reason)
			}
			return Result{}, fmt.Errorf("job %s %s", c.jobID, status)
		}
	}
}

// wait fails if it reaches the deadline, even when its own timer wins the race (TIME-4).
func wait(ctx context.Context, interval time.Duration) error {
	timer := time.NewTimer(interval)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-timer.C:
		if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
			<-ctx.Done()
		}
	}
	return ctx.Err()
}

// readJobID is empty if the reply has no usable id.
func readJobID(reply any, path string) (id string) {
	value, _ := read(reply, path)
	switch v := value.(type) {
	case json.Number:
		id, _ = wholeText(v)
	case string:
		if v != "." && v != ".." {
			id = v
		}
	}
	return id
}
