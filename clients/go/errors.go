package kemd

import (
	"context"
	"errors"
	"slices"
	"time"
)

// Error is a refusal by the service, or one that it would give.
type Error struct {
	// Reason is stable, such as "VERSION_NOT_ENABLED".
	Reason    string
	Message   string
	Retryable bool
	// RetryDelay is the least that the service asks a caller to wait.
	RetryDelay time.Duration
}

// Common refusals. [errors.Is] matches any [Error] that has the same reason.
var (
	ErrOpenFailed        = &Error{Reason: "OPEN_FAILED", Message: "the key or context is wrong, or the data is altered"}
	ErrKeyNotFound       = &Error{Reason: "KEY_NOT_FOUND", Message: "there is no such key"}
	ErrKeyExists         = &Error{Reason: "KEY_EXISTS", Message: "the key exists"}
	ErrVersionNotEnabled = &Error{Reason: "VERSION_NOT_ENABLED", Message: "the version is not enabled"}
	ErrPermissionDenied  = &Error{Reason: "PERMISSION_DENIED", Message: "the caller lacks the right"}
)

// Failures other than refusals. A call whose time runs out gives its context's error.
var (
	// ErrUnreachable means that nothing was sent.
	ErrUnreachable = errors.New("kemd: cannot connect")
	// ErrDisconnected leaves open whether a change was made.
	ErrDisconnected = errors.New("kemd: the connection broke")
	// ErrTLS means that one side refused the other's certificate, or its version of TLS.
	ErrTLS = errors.New("kemd: TLS failed")
	// ErrProtocol means that the peer is something else, or broken.
	ErrProtocol = errors.New("kemd: the reply is not kemd's")
	// ErrUnsuitableKey means that the key's purpose or algorithm rules the operation out.
	ErrUnsuitableKey = errors.New("kemd: unsuitable key")
)

// IsRetryable reports whether the same call can succeed later.
func IsRetryable(err error) bool {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Retryable
	}
	return errors.Is(err, ErrUnreachable) || errors.Is(err, ErrDisconnected) || errors.Is(err, context.DeadlineExceeded)
}

func (e *Error) Error() string { return "kemd: " + e.Reason + ": " + e.Message }

// Is compares reasons.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Reason == e.Reason
}

func hasReason(err error, reasons ...string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(reasons, refusal.Reason)
}

func openFailed(message string) error {
	return &Error{Reason: ErrOpenFailed.Reason, Message: message}
}

// wireError is kem.v1.Error.
type wireError struct {
	Reason, Message string
	Retryable       bool
	RetryDelay      duration
}

func (e *wireError) refusal() error {
	return &Error{e.Reason, e.Message, e.Retryable, time.Duration(e.RetryDelay)}
}

// duration is protobuf's, such as "1.5s".
type duration time.Duration

func (d *duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	*d = duration(parsed)
	return err
}
