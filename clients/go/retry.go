package kemd

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

// fields is a request. Bytes are sent as base64.
type fields = map[string]any

// send POSTs the request or, without one, GETs. After a broken connection it tries again only if
// the call is repeatable.
func (c *Client) send(ctx context.Context, path string, request, reply any, repeatable bool) error {
	var body []byte
	if request != nil {
		var err error
		if body, err = json.Marshal(request); err != nil {
			return fmt.Errorf("kemd: %w", err)
		}
		if len(body) > maxRequestBytes {
			return &Error{Reason: "REQUEST_TOO_LARGE", Message: "a request may have 8 MiB"}
		}
	}
	ctx, cancel := c.limit(ctx)
	defer cancel()
	deadline, _ := ctx.Deadline()
	for failures := 0; ctx.Err() == nil; failures++ {
		replica, transport := c.replicas.pick(ctx, c.tls.get())
		err := c.attempt(ctx, transport, "https://"+replica.origin+path, body, reply)
		if err == nil {
			return nil
		}
		if isReplicasFault(err) {
			c.replicas.avoid(replica)
		}
		pause := firstPause << min(failures, maxDoublings)
		// Jitter keeps callers that failed together from coming back together.
		pause -= rand.N(pause / 2)
		if refusal, ok := errors.AsType[*Error](err); ok {
			pause += refusal.RetryDelay
		}
		again := IsRetryable(err) && (repeatable || !errors.Is(err, ErrDisconnected))
		if !again || failures+1 >= c.maxAttempts || pause >= time.Until(deadline) {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	return fmt.Errorf("kemd: %w", ctx.Err())
}

// limit gives the client's timeout to a context that has no deadline.
func (c *Client) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, c.timeout)
}

func (c *Client) attempt(ctx context.Context, transport *http.Transport, url string, body []byte, reply any) error {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), method, url, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("kemd: %w", err)
	}
	deadline, _ := ctx.Deadline()
	request.Header.Set("Content-Type", "application/json")
	// The service reads this on both protocols.
	request.Header.Set("Grpc-Timeout", fmt.Sprintf("%dm", min(max(time.Until(deadline).Milliseconds(), 1), 99_999_999)))
	if c.authorization != nil {
		request.Header.Set("Authorization", c.authorization())
	}

	var data []byte
	response, err := transport.RoundTrip(request)
	if err == nil {
		defer response.Body.Close()
		data, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	}
	switch {
	case err == nil:
		return decode(response.StatusCode, data, reply)
	case ctx.Err() != nil:
		return fmt.Errorf("kemd: %w", ctx.Err())
	case isTLSRefusal(err):
		return fmt.Errorf("%w: %w", ErrTLS, err)
	case connected.Load():
		return fmt.Errorf("%w: %v", ErrDisconnected, err)
	default:
		return fmt.Errorf("%w: %v", ErrUnreachable, err)
	}
}

func decode(status int, data []byte, reply any) error {
	if status == http.StatusOK {
		if err := json.Unmarshal(data, reply); err != nil {
			return fmt.Errorf("%w: %w", ErrProtocol, err)
		}
		return nil
	}
	var failure struct{ Error wireError }
	switch {
	case json.Unmarshal(data, &failure) == nil && failure.Error.Reason != "":
		return failure.Error.refusal()
	case status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout:
		return fmt.Errorf("%w: a proxy answered with HTTP %d", ErrDisconnected, status)
	default:
		return fmt.Errorf("%w: HTTP %d", ErrProtocol, status)
	}
}

func isTLSRefusal(err error) bool {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	// crypto/tls gives the peer's alert no type of its own.
	failure, ok := errors.AsType[*net.OpError](err)
	return untrusted || notTLS || ok && failure.Op == "remote error"
}

func isReplicasFault(err error) bool {
	return errors.Is(err, ErrTLS) || IsRetryable(err) && !hasReason(err, "RATE_LIMITED", "CONFLICT", "DEADLINE_EXCEEDED")
}

const (
	firstPause      = 50 * time.Millisecond
	maxDoublings    = 5
	maxRequestBytes = 8 << 20
	maxReplyBytes   = 24 << 20
)
