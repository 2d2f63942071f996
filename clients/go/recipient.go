package kemd

import (
	"context"
	"crypto/hpke"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Recipient is the public half of one version of a key. Using it needs no connection.
type Recipient struct {
	name, algorithm, purpose string
	version                  uint32
	fingerprint              [sha256.Size]byte
	// key is nil if Go lacks the algorithm.
	key hpke.PublicKey
}

// Recipient gives the primary version's public key, cached for as long as the service allows.
func (c *Client) Recipient(ctx context.Context, name string) (*Recipient, error) {
	ctx, cancel := c.limit(ctx)
	defer cancel()
	return c.recipients.get(ctx, name, func() (*Recipient, time.Duration, error) {
		return c.fetchRecipient(ctx, name, 0)
	})
}

// ParseRecipient reads what `kemctl key public --output json` prints, or a published key.
func ParseRecipient(file []byte) (*Recipient, error) {
	var saved publicKey
	var recipient *Recipient
	err := json.Unmarshal([]byte(ascii(file)), &saved)
	if err == nil {
		recipient, err = saved.recipient()
	}
	if err != nil {
		return nil, fmt.Errorf("kemd: the JSON is not a public key: %w", err)
	}
	return recipient, nil
}

// Name is the key's.
func (r *Recipient) Name() string { return r.name }

// Version counts from 1.
func (r *Recipient) Version() uint32 { return r.version }

// Fingerprint is the SHA-256 of the raw public key, in hex.
func (r *Recipient) Fingerprint() string { return hex.EncodeToString(r.fingerprint[:]) }

// IsLocal reports whether Go has the key's algorithm, which Seal and OfferSession need.
func (r *Recipient) IsLocal() bool { return r.key != nil }

// Seal makes an envelope.
func (r *Recipient) Seal(plaintext, aad []byte) ([]byte, error) {
	if len(plaintext)+len(aad) > maxPlaintextLen {
		return nil, &Error{Reason: "REQUEST_TOO_LARGE", Message: "a plaintext and its context may have 4 MiB"}
	}
	start, sender, err := r.start("KEME")
	if err != nil {
		return nil, err
	}
	ciphertext, err := sender.Seal(aad, plaintext)
	if err != nil {
		return nil, err
	}
	return append(start, ciphertext...), nil
}

// start gives the header and HPKE's enc, with which an envelope or an offer starts.
func (r *Recipient) start(magic string) ([]byte, *hpke.Sender, error) {
	if err := r.suits("decapsulate"); err != nil {
		return nil, nil, err
	}
	kdf, aead := hpke.HKDFSHA256(), hpke.AES256GCM()
	header := append([]byte(magic), formatVersion)
	for _, id := range []uint16{r.key.KEM().ID(), kdf.ID(), aead.ID()} {
		header = binary.BigEndian.AppendUint16(header, id)
	}
	header = binary.BigEndian.AppendUint32(header, r.version)
	header = append(header, r.fingerprint[:]...)
	header = append(append(header, byte(len(r.name))), r.name...)
	enc, sender, err := hpke.NewSender(r.key, kdf, aead, header)
	return append(header, enc...), sender, err
}

func (r *Recipient) suits(wrongPurpose string) error {
	if r.purpose == wrongPurpose {
		return fmt.Errorf("%w: the purpose of %s is %s", ErrUnsuitableKey, r.name, r.purpose)
	}
	if r.key == nil {
		return fmt.Errorf("%w: Go has no %q", ErrUnsuitableKey, r.algorithm)
	}
	return nil
}

// fetchRecipient takes version 0 for the primary one.
func (c *Client) fetchRecipient(ctx context.Context, name string, version uint32) (*Recipient, time.Duration, error) {
	var reply publicKey
	if err := c.onKey(ctx, name, fmt.Sprintf("/public-key?version=%d", version), nil, &reply); err != nil {
		return nil, 0, err
	}
	recipient, err := reply.recipient()
	if err != nil {
		return nil, 0, fmt.Errorf("%w: %v", ErrProtocol, err)
	}
	return recipient, time.Duration(reply.CacheLifetime), nil
}

// publicKey is kem.v1.PublicKey.
type publicKey struct {
	Name, Algorithm, Fingerprint, Format, Purpose string
	Version                                       uint32
	PublicKey                                     []byte
	CacheLifetime                                 duration
}

func (p *publicKey) recipient() (r *Recipient, err error) {
	r = &Recipient{name: p.Name, algorithm: p.Algorithm, purpose: p.Purpose, version: p.Version, fingerprint: sha256.Sum256(p.PublicKey)}
	switch {
	case !keyName.MatchString(p.Name) || p.Version == 0:
		return nil, errors.New("it has no valid name and version")
	case p.Format != "" && p.Format != "raw":
		return nil, errors.New("the public key is not in the raw format")
	case !strings.EqualFold(strings.TrimSpace(p.Fingerprint), r.Fingerprint()):
		return nil, errors.New("the public key does not match its fingerprint")
	}
	if kem := kems[p.Algorithm]; kem != nil {
		r.key, err = kem.NewPublicKey(p.PublicKey)
	}
	return r, err
}

var kems = map[string]hpke.KEM{"ml-kem-768": hpke.MLKEM768(), "ml-kem-1024": hpke.MLKEM1024(), "x-wing": hpke.MLKEM768X25519()}

const (
	// formatVersion is that of envelopes, offers, rows and sealed files alike.
	formatVersion   = 1
	maxPlaintextLen = 4 << 20
)
