package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	maxRedirects = 10
	maxQuoted    = 1000
)

var redirects = []int{301, 302, 303, 307, 308}

// Go resends a request only on a connection that it has reused, so none is kept (REQ-7).
var transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}

// ask sends a request, and gives its reply once that has passed the checks of RESP-5.
func (c *call) ask(ctx context.Context, method, path string, body []byte) (any, error) {
	response, err := c.follow(ctx, method, strings.TrimRight(c.style.BaseURL, "/")+path, body)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.verb, err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.verb, err)
	}
	if response.StatusCode/100 != 2 {
		return nil, fmt.Errorf("HTTP %d: %s", response.StatusCode, excerpt(string(data)))
	}
	var reply any
	if decode(data, &reply) != nil {
		return nil, fmt.Errorf("%s: response is not JSON", c.verb)
	}
	return reply, c.style.ErrorEnvelope.check(reply)
}

// follow does its own redirects, because http.Client would pass the style's headers to other origins.
func (c *call) follow(ctx context.Context, method, address string, body []byte) (*http.Response, error) {
	home, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	target := home
	for hops := 0; ; hops++ {
		request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		if origin(target) == origin(home) {
			request.Header = c.headers.Clone()
		}
		if body == nil {
			request.Header.Del("Content-Type")
		} else if request.Header.Get("Content-Type") == "" {
			request.Header.Set("Content-Type", "application/json")
		}
		response, err := transport.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		location := response.Header.Get("Location")
		if location == "" || !slices.Contains(redirects, response.StatusCode) {
			return response, nil
		}
		response.Body.Close()
		if hops == maxRedirects {
			return nil, errors.New("too many redirects")
		}
		if target, err = target.Parse(location); err != nil {
			return nil, err
		}
		if response.StatusCode <= http.StatusSeeOther && method != http.MethodHead {
			method, body = http.MethodGet, nil
		}
	}
}

func origin(u *url.URL) [3]string {
	port := u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	return [3]string{u.Scheme, strings.ToLower(u.Hostname()), port}
}

func excerpt(text string) string {
	count := 0
	for offset := range text {
		if count++; count > maxQuoted {
			return text[:offset] + "…"
		}
	}
	return text
}
