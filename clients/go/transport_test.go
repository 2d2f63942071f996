package kemd

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// standIn takes each step for one call, and the last for the rest.
type standIn struct {
	Config
	mu     sync.Mutex
	bodies []string
	header http.Header
}

func newStandIn(t *testing.T, script ...http.HandlerFunc) *standIn {
	s := &standIn{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		step := script[min(len(s.bodies), len(script)-1)]
		s.bodies, s.header = append(s.bodies, string(body)), r.Header
		s.mu.Unlock()
		step(w, r)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	s.URL, s.CAFile = server.URL, write(t, t.TempDir(), "ca.der", string(server.Certificate().Raw))
	return s
}

func (s *standIn) calls() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.bodies)
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		io.WriteString(w, body)
	}
}

func refuse(reason string, retryable bool, delay string) http.HandlerFunc {
	return reply(503, fmt.Sprintf(`{"error": {"reason": %q, "retryable": %t, "retryDelay": %q}}`, reason, retryable, delay))
}

func hangUp(http.ResponseWriter, *http.Request)         { panic(http.ErrAbortHandler) }
func staySilent(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func stall(w http.ResponseWriter, r *http.Request) {
	io.WriteString(w, "{")
	w.(http.Flusher).Flush()
	staySilent(w, r)
}

var fine = reply(200, `{}`)

func TestAChangeIsSentAgainUnderOneID(t *testing.T) {
	server := newStandIn(t, refuse("OVERLOADED", true, "0s"), hangUp, reply(502, "<html>"), fine)
	must(connect(t, server.Config).RotateKey(t.Context(), "k"))
	calls := server.calls()
	equal(t, len(calls), 4)
	equal(t, len(slices.Compact(calls)), 1)
	equal(t, strings.Contains(calls[0], "requestId"), true)
}

func TestAPostIsRepeatedOnlyIfRefused(t *testing.T) {
	for _, each := range []struct {
		step  http.HandlerFunc
		err   error
		calls int
	}{
		{refuse("OVERLOADED", true, "0s"), &Error{Reason: "OVERLOADED"}, 3},
		{refuse("RATE_LIMITED", true, "3600s"), &Error{Reason: "RATE_LIMITED"}, 1},
		{refuse("OPEN_FAILED", false, "0s"), ErrOpenFailed, 1},
		{hangUp, ErrDisconnected, 1},
		{reply(200, "<html>"), ErrProtocol, 1},
		{reply(404, "[]"), ErrProtocol, 1},
	} {
		server := newStandIn(t, each.step)
		server.MaxAttempts = 3
		is(t, connect(t, server.Config).Post(t.Context(), "/v1/keys/k/update", nil, new(any)), each.err)
		equal(t, len(server.calls()), each.calls)
	}
}

func TestTheTimeoutEndsASilentCall(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	noHandshake := newStandIn(t, fine).Config
	noHandshake.URL = listener.Addr().String()
	for _, config := range []Config{newStandIn(t, staySilent).Config, newStandIn(t, stall).Config, noHandshake} {
		config.Timeout = 300 * time.Millisecond
		_, err := connect(t, config).GetKey(t.Context(), "k")
		is(t, err, context.DeadlineExceeded)
	}
}

func TestCallsTakeTurnsAndPassOverFailedReplicas(t *testing.T) {
	closed := must(net.Listen("tcp", "127.0.0.1:0"))
	failing, first, second := newStandIn(t, refuse("STORE_UNAVAILABLE", true, "0s")), newStandIn(t, fine), newStandIn(t, fine)
	closed.Close()
	config := first.Config
	config.URL = strings.Join([]string{closed.Addr().String(), failing.URL, first.URL, second.URL + "/"}, ", ")
	client := connect(t, config)
	for range 6 {
		must(client.GetKey(t.Context(), "k"))
	}
	equal(t, [2]int{len(first.calls()), len(second.calls())}, [2]int{3, 3})
	equal(t, len(failing.calls()) > 0, true)
}

func TestAFailedReplicaRestsAndNamesAreLookedUpAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		replicas, config := must(newReplicas([]string{"localhost:1"}, time.Minute)), &tls.Config{}
		addresses := []string{"127.0.0.1", "127.0.0.2"}
		replicas.lookUp = func(context.Context, string) ([]string, error) { return addresses, nil }
		pick := func() *replica { chosen, _ := replicas.pick(t.Context(), config); return chosen }
		two := func() string { return pick().address + " " + pick().address }
		replicas.avoid(pick())
		equal(t, two(), "127.0.0.2:1 127.0.0.2:1")
		time.Sleep(rest)
		equal(t, two(), "127.0.0.1:1 127.0.0.2:1")
		for _, addresses = range [][]string{{"::1"}, nil} {
			time.Sleep(time.Minute)
			equal(t, two(), "[::1]:1 [::1]:1")
		}
	})
}

func TestABatchThatIsTooLargeIsHalved(t *testing.T) {
	server := newStandIn(t, refuse("BATCH_TOO_LARGE", false, "0s"), reply(200, `{"results": [{"envelope": "AA=="}, {"envelope": "AA=="}]}`))
	client := connect(t, server.Config)
	equal(t, len(must(client.SealAll(t.Context(), "k", make([]Item, 4)))), 4)
	equal(t, len(server.calls()), 3)
	_, err := client.SealAll(t.Context(), "k", make([]Item, 3))
	is(t, err, ErrProtocol)
}

func TestANewTokenIsUsedAndAnEmptyFileIsNot(t *testing.T) {
	server, folder := newStandIn(t, fine), t.TempDir()
	server.TokenFile = write(t, folder, "token", "\ufeffBearer a.b\r\n.c\r\n")
	must(connect(t, server.Config).GetKey(t.Context(), "k"))
	server.calls()
	equal(t, server.header.Get("Authorization"), "Bearer a.b.c")
	synctest.Test(t, func(t *testing.T) {
		client := connect(t, server.Config)
		for _, step := range [][2]string{{"", "Bearer a.b.c"}, {"two", "Bearer two"}} {
			write(t, folder, "token", step[0])
			time.Sleep(tokenInterval)
			equal(t, client.authorization(), step[1])
		}
	})
}

func TestBadSettingsAreRefused(t *testing.T) {
	config := newStandIn(t, fine).Config
	for _, config.URL = range []string{"", "http://a", "https://a/b", "a:70000", "u@a", "a b", "a?b", "a,"} {
		if _, err := New(config); err == nil {
			t.Errorf("%q was taken", config.URL)
		}
	}
}

func connect(t *testing.T, config Config) *Client {
	client := must(New(config))
	t.Cleanup(client.Close)
	return client
}

func write(t *testing.T, folder, name, text string) string {
	path := filepath.Join(folder, name)
	is(t, os.WriteFile(path, []byte(text), 0o600), nil)
	return path
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %.200v, want %.200v", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}
