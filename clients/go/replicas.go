package kemd

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// replicas knows whose turn it is.
type replicas struct {
	// origins are the hosts and ports as given.
	origins      []string
	resolveEvery time.Duration
	lookUp       func(ctx context.Context, host string) ([]string, error)

	mu sync.Mutex
	// list is never empty.
	list       []*replica
	turn       int
	resolvedAt time.Time
}

// replica is the service at address, whose certificate must name the host of origin.
type replica struct {
	address, origin string

	// These are guarded by replicas.mu.
	failedAt time.Time
	tls      *tls.Config
	http     *http.Transport
}

func newReplicas(urls []string, resolveEvery time.Duration) (*replicas, error) {
	r := &replicas{resolveEvery: resolveEvery, lookUp: net.DefaultResolver.LookupHost, turn: -1}
	for _, each := range urls {
		origin, ok := parseURL(each)
		if !ok {
			return nil, fmt.Errorf("kemd: invalid server URL %q; expected https://HOST:PORT", each)
		}
		r.origins = append(r.origins, origin)
		r.list = append(r.list, &replica{address: origin, origin: origin})
	}
	return r, nil
}

// pick gives the next replica that has not failed lately or, if all have, simply the next.
func (r *replicas) pick(ctx context.Context, config *tls.Config) (*replica, *http.Transport) {
	r.resolveIfDue(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.turn = (r.turn + 1) % len(r.list)
	for step := range r.list {
		if turn := (r.turn + step) % len(r.list); time.Since(r.list[turn].failedAt) >= rest {
			r.turn = turn
			break
		}
	}
	chosen := r.list[r.turn]
	// The service judges a certificate at every call, so a renewed one needs new connections.
	// Calls in flight finish on the old ones.
	if chosen.tls != config {
		chosen.close()
		chosen.tls, chosen.http = config, newTransport(chosen.address, config)
	}
	return chosen, chosen.http
}

func (r *replicas) avoid(failed *replica) {
	r.mu.Lock()
	defer r.mu.Unlock()
	failed.failedAt = time.Now()
}

func (r *replicas) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, each := range r.list {
		each.close()
	}
}

// resolveIfDue keeps the connections to addresses that remain, and the whole list if nothing is found.
func (r *replicas) resolveIfDue(ctx context.Context) {
	if !r.claimLookup() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var found []*replica
	for _, origin := range r.origins {
		host, port, _ := net.SplitHostPort(origin)
		addresses, _ := r.lookUp(ctx, host)
		for _, address := range addresses {
			found = append(found, &replica{address: net.JoinHostPort(address, port), origin: origin})
		}
	}
	if found == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, old := range r.list {
		same := func(each *replica) bool { return each.address == old.address && each.origin == old.origin }
		if index := slices.IndexFunc(found, same); index >= 0 {
			found[index] = old
		} else {
			old.close()
		}
	}
	r.list = found
}

// claimLookup lets one caller do each lookup, while the others go on with the old list.
func (r *replicas) claimLookup() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	due := r.resolveEvery > 0 && time.Since(r.resolvedAt) >= r.resolveEvery
	if due {
		r.resolvedAt = time.Now()
	}
	return due
}

func (r *replica) close() {
	if r.http != nil {
		r.http.CloseIdleConnections()
	}
}

func newTransport(address string, config *tls.Config) *http.Transport {
	dialer := net.Dialer{Timeout: connectTimeout}
	return &http.Transport{
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, network, address)
		},
		TLSClientConfig:     config.Clone(),
		TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout:     time.Minute,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: keepAlive, PingTimeout: keepAlive},
	}
}

func parseURL(text string) (origin string, ok bool) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || !strings.EqualFold(strings.TrimSuffix(text, "/"), "https://"+parsed.Host) {
		return "", false
	}
	port := cmp.Or(parsed.Port(), "443")
	_, err = strconv.ParseUint(port, 10, 16)
	return net.JoinHostPort(parsed.Hostname(), port), err == nil
}

const (
	connectTimeout = 5 * time.Second
	// A peer that ignores a ping this long is taken for dead.
	keepAlive = 10 * time.Second
	// How long a replica is avoided after a failure.
	rest = 5 * time.Second
)
