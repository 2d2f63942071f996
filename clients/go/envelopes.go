package kemd

import (
	"context"
	"fmt"
)

// RewrapOptions may be nil, which moves an envelope to the primary version of its own key.
type RewrapOptions struct {
	// To names another key. That needs the open right on the present one.
	To string
	// AllowImported and AllowWeaker consent to such a target.
	AllowImported, AllowWeaker bool
}

// DataKeyOptions may be nil.
type DataKeyOptions struct {
	// Length is 32 by default.
	Length uint32
	// WithoutPlaintext is for a caller that should not know the key.
	WithoutPlaintext bool
}

// DataKey is a random key, and its envelope.
type DataKey struct {
	Plaintext, Envelope []byte
	Version             uint32
}

// Seal makes an envelope: here if [Recipient.IsLocal], or else in the service, by the seal right.
func (c *Client) Seal(ctx context.Context, name string, plaintext, aad []byte) ([]byte, error) {
	ctx, cancel := c.limit(ctx)
	defer cancel()
	recipient, err := c.Recipient(ctx, name)
	if err != nil {
		return nil, err
	}
	if recipient.IsLocal() {
		return recipient.Seal(plaintext, aad)
	}
	var reply answer
	if err := c.onKey(ctx, name, "/seal", fields{"plaintext": plaintext, "aad": aad}, &reply); err != nil {
		return nil, err
	}
	return reply.envelope()
}

// Open opens an envelope of any key. A wrong key, a wrong aad and altered data give [ErrOpenFailed].
func (c *Client) Open(ctx context.Context, envelope, aad []byte) ([]byte, error) {
	return c.open(ctx, "/v1/envelopes/open", envelope, aad)
}

// OpenWith is like [Client.Open], but refuses an envelope that was sealed to any other key.
func (c *Client) OpenWith(ctx context.Context, name string, envelope, aad []byte) ([]byte, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return c.open(ctx, "/v1/keys/"+name+"/open", envelope, aad)
}

// Rewrap has the service open an envelope and seal it again, without showing the plaintext.
func (c *Client) Rewrap(ctx context.Context, envelope, aad []byte, options *RewrapOptions) ([]byte, error) {
	request := options.fields()
	request["envelope"], request["aad"] = envelope, aad
	var reply answer
	if err := c.send(ctx, "/v1/envelopes/rewrap", request, &reply, true); err != nil {
		return nil, err
	}
	return reply.envelope()
}

// GenerateDataKey has the service make a random key.
func (c *Client) GenerateDataKey(ctx context.Context, name string, aad []byte, options *DataKeyOptions) (key DataKey, err error) {
	request := fields{"aad": aad}
	if options != nil {
		request["length"], request["withoutPlaintext"] = options.Length, options.WithoutPlaintext
	}
	err = c.onKey(ctx, name, "/data-key", request, &key)
	return key, err
}

func (c *Client) open(ctx context.Context, path string, envelope, aad []byte) ([]byte, error) {
	if len(envelope) == 0 {
		return nil, ErrOpenFailed
	}
	var reply answer
	if err := c.send(ctx, path, fields{"envelope": envelope, "aad": aad}, &reply, true); err != nil {
		return nil, err
	}
	return reply.plaintext()
}

func (o *RewrapOptions) fields() fields {
	if o == nil {
		return fields{}
	}
	request := fields{"allowImported": o.AllowImported, "allowWeaker": o.AllowWeaker}
	if o.To != "" {
		request["targetKey"] = o.To
	}
	return request
}

// answer is a reply, or one result of a batch.
type answer struct {
	Envelope, Plaintext []byte
	Error               *wireError
}

func (a answer) envelope() ([]byte, error)  { return a.outcome(a.Envelope, len(a.Envelope) > 0) }
func (a answer) plaintext() ([]byte, error) { return a.outcome(a.Plaintext, a.Plaintext != nil) }

func (a answer) outcome(data []byte, present bool) ([]byte, error) {
	if a.Error != nil {
		return nil, a.Error.refusal()
	}
	if !present {
		return nil, fmt.Errorf("%w: a result is empty", ErrProtocol)
	}
	return data, nil
}
