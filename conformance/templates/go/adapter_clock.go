// The time of one call, which only the harness moves. A port that does not declare "clock" can ignore this file.
package main

import (
	"cmp"
	"slices"
	"sync"
)

// An interface, so that no clock is still nil in an interface of your port's.
type clock interface {
	NowMs() float64
	Sleep(ms float64)
	After(ms float64, fire func()) (stop func())
}

// latestClock is the clock of whichever call is the latest.
type latestClock struct{}

func (latestClock) NowMs() float64                       { return latest.Load().Clock.NowMs() }
func (latestClock) Sleep(ms float64)                     { latest.Load().Clock.Sleep(ms) }
func (latestClock) After(ms float64, fire func()) func() { return latest.Load().Clock.After(ms, fire) }

type callClock struct {
	callID   string
	lock     sync.Mutex
	nowMs    float64
	timers   []*timer
	sleepers []chan struct{}
}

type timer struct {
	atMs float64
	fire func()
}

// NowMs is in place of time.Now. Each call starts at 0, which is 2030-01-01T00:00:00Z.
func (c *callClock) NowMs() float64 {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.nowMs
}

// Sleep is for a wait with no request in flight, as between polls. It may end later than you asked.
func (c *callClock) Sleep(ms float64) {
	woken := make(chan struct{})
	c.lock.Lock()
	c.sleepers = append(c.sleepers, woken)
	send(object{"type": "sleep", "id": c.callID, "ms": ms})
	c.lock.Unlock()
	<-woken
}

// After is in place of time.AfterFunc, for a deadline: let fire cancel the context of your requests.
func (c *callClock) After(ms float64, fire func()) (stop func()) {
	c.lock.Lock()
	defer c.lock.Unlock()
	added := &timer{c.nowMs + ms, fire}
	c.timers = append(c.timers, added)
	return func() {
		c.lock.Lock()
		defer c.lock.Unlock()
		c.timers = slices.DeleteFunc(c.timers, func(t *timer) bool { return t == added })
	}
}

// moveTo takes a `time` message. It works on after the call's result, so that work which the port leaves running shows.
func (c *callClock) moveTo(nowMs float64) {
	c.lock.Lock()
	defer c.lock.Unlock()
	c.nowMs = nowMs
	var woken chan struct{}
	if len(c.sleepers) > 0 {
		woken, c.sleepers = c.sleepers[0], c.sleepers[1:]
	}
	slices.SortStableFunc(c.timers, func(a, b *timer) int { return cmp.Compare(a.atMs, b.atMs) })
	var due []*timer
	for len(c.timers) > 0 && c.timers[0].atMs <= nowMs {
		due, c.timers = append(due, c.timers[0]), c.timers[1:]
	}
	go func() { // a timer may sleep or send a request, and messages must still be read
		for _, t := range due {
			t.fire()
		}
		if woken != nil {
			close(woken)
		} else {
			send(object{"type": "ack", "id": c.callID})
		}
	}()
}
