package kemd

import (
	"context"
	"fmt"
)

// SessionKeys has a key for each direction, so that the two sides can count nonces apart.
type SessionKeys struct {
	// ToServer is for what the side that made the offer sends.
	ToServer, ToClient [32]byte
}

// Format keeps the keys out of logs.
func (SessionKeys) Format(f fmt.State, _ rune) { fmt.Fprint(f, "kemd.SessionKeys{…}") }

// OfferSession makes the offer to send to the key's holder, and the keys that both sides then have.
// The other side needs the same binding, which is not sent.
func (r *Recipient) OfferSession(binding []byte) (offer []byte, keys SessionKeys, err error) {
	if len(binding) > maxBindingLen {
		return nil, keys, &Error{Reason: "INVALID_ARGUMENT", Message: "a session's context may have 1,024 bytes"}
	}
	offer, sender, err := r.start("KEMS")
	if err != nil {
		return nil, keys, err
	}
	secret, err := sender.Export(string(binding), sessionSecretLen)
	if err != nil {
		return nil, keys, err
	}
	keys, err = splitSecret(secret)
	return offer, keys, err
}

// OfferSession is [Recipient.OfferSession] with the cached public key.
func (c *Client) OfferSession(ctx context.Context, name string, binding []byte) ([]byte, SessionKeys, error) {
	recipient, err := c.Recipient(ctx, name)
	if err != nil {
		return nil, SessionKeys{}, err
	}
	return recipient.OfferSession(binding)
}

// AcceptSession has the service derive the keys of an offer. An offer can be replayed, so put fresh
// random bytes of this side's in the binding.
func (c *Client) AcceptSession(ctx context.Context, name string, offer, binding []byte) (SessionKeys, error) {
	var reply struct{ Secret []byte }
	request := fields{"offer": offer, "context": binding, "length": sessionSecretLen}
	if err := c.onKey(ctx, name, "/export-secret", request, &reply); err != nil {
		return SessionKeys{}, err
	}
	return splitSecret(reply.Secret)
}

func splitSecret(secret []byte) (SessionKeys, error) {
	defer clear(secret)
	if len(secret) != sessionSecretLen {
		return SessionKeys{}, fmt.Errorf("%w: a session's secret has 64 bytes", ErrProtocol)
	}
	return SessionKeys{[32]byte(secret), [32]byte(secret[32:])}, nil
}

const (
	sessionSecretLen = 64
	maxBindingLen    = 1024
)
