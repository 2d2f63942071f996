package kemd

import (
	"context"
	"crypto"
	"crypto/ecdh"
	"crypto/mlkem"
	"crypto/rand"
	"crypto/sha3"
	"fmt"
	"slices"
)

// Decapsulator is one version of a key, whose private half stays in the service.
type Decapsulator struct {
	client    *Client
	recipient *Recipient
	public    crypto.Encapsulator
}

var _ crypto.Decapsulator = (*Decapsulator)(nil)

// Decapsulator gives a version of an ML-KEM-768, ML-KEM-1024 or X-Wing key. There is no "latest",
// because a wrong version gives a wrong secret and no error.
func (c *Client) Decapsulator(ctx context.Context, name string, version uint32) (*Decapsulator, error) {
	if version == 0 {
		return nil, errNoVersion
	}
	recipient, _, err := c.fetchRecipient(ctx, name, version)
	if err != nil {
		return nil, err
	}
	public, err := recipient.Encapsulator()
	if err != nil {
		return nil, err
	}
	return &Decapsulator{c, recipient, public}, nil
}

// Encapsulator gives the public half.
func (d *Decapsulator) Encapsulator() crypto.Encapsulator { return d.public }

// Decapsulate calls the service, within the client's timeout.
func (d *Decapsulator) Decapsulate(ciphertext []byte) ([]byte, error) {
	key := d.recipient
	return d.client.decapsulate(context.Background(), key.name, key.version, key.Fingerprint(), ciphertext)
}

// Decapsulate takes a key of any algorithm. An altered ciphertext gives an unrelated secret, and no error.
func (c *Client) Decapsulate(ctx context.Context, name string, version uint32, ciphertext []byte) ([]byte, error) {
	return c.decapsulate(ctx, name, version, "", ciphertext)
}

// Encapsulator makes raw shared secrets. Keep [Recipient.Version] with each ciphertext.
func (r *Recipient) Encapsulator() (crypto.Encapsulator, error) {
	if err := r.suits("envelope"); err != nil {
		return nil, err
	}
	raw := r.key.Bytes()
	switch r.algorithm {
	case "ml-kem-768":
		return mlkem.NewEncapsulationKey768(raw)
	case "ml-kem-1024":
		return mlkem.NewEncapsulationKey1024(raw)
	}
	return newXWing(raw)
}

func (c *Client) decapsulate(ctx context.Context, name string, version uint32, fingerprint string, ciphertext []byte) ([]byte, error) {
	var reply struct{ SharedSecret []byte }
	request := fields{"version": version, "fingerprint": fingerprint, "ciphertext": ciphertext}
	if err := c.onKey(ctx, name, "/decapsulate", request, &reply); err != nil {
		return nil, err
	}
	if len(reply.SharedSecret) == 0 {
		return nil, fmt.Errorf("%w: it has no secret", ErrProtocol)
	}
	return reply.SharedSecret, nil
}

// xWing is the bare KEM, which crypto/hpke has but does not export.
type xWing struct {
	lattice *mlkem.EncapsulationKey768
	curve   *ecdh.PublicKey
}

func newXWing(raw []byte) (crypto.Encapsulator, error) {
	lattice, err := mlkem.NewEncapsulationKey768(raw[:mlkem.EncapsulationKeySize768])
	if err != nil {
		return nil, err
	}
	curve, err := ecdh.X25519().NewPublicKey(raw[mlkem.EncapsulationKeySize768:])
	if err != nil {
		return nil, err
	}
	key := xWing{lattice, curve}
	if _, _, err := key.exchange(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnsuitableKey, err)
	}
	return key, nil
}

func (k xWing) Bytes() []byte { return slices.Concat(k.lattice.Bytes(), k.curve.Bytes()) }

func (k xWing) Encapsulate() (sharedKey, ciphertext []byte) {
	latticeSecret, ciphertext := k.lattice.Encapsulate()
	curveSecret, share, err := k.exchange()
	if err != nil {
		panic(err) // Only a point of low order fails, and it always does, so newXWing has refused it.
	}
	secret := sha3.Sum256(slices.Concat(latticeSecret, curveSecret, share, k.curve.Bytes(), []byte(`\.//^\`)))
	return secret[:], append(ciphertext, share...)
}

func (k xWing) exchange() (secret, share []byte, err error) {
	ephemeral, err := ecdh.X25519().GenerateKey(rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	secret, err = ephemeral.ECDH(k.curve)
	return secret, ephemeral.PublicKey().Bytes(), err
}

var errNoVersion = &Error{Reason: "VERSION_REQUIRED", Message: "key versions count from 1"}
