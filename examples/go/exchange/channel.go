// Package exchange is what the two programs share: messages, before and after they have keys.
package exchange

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"io"
	"math"
)

// Context binds a session to this protocol, and to the server's challenge.
func Context(challenge []byte) []byte { return append([]byte("exchange v1 "), challenge...) }

// Send writes a message after its length.
func Send(w io.Writer, message []byte) error {
	if len(message) > math.MaxUint16 {
		return errors.New("the message is too long")
	}
	_, err := w.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(message))), message...))
	return err
}

// Receive reads what Send wrote.
func Receive(r io.Reader) ([]byte, error) {
	var length uint16
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	message := make([]byte, length)
	_, err := io.ReadFull(r, message)
	return message, err
}

// Channel carries messages under AES-256-GCM. Nonces count them, so none can be repeated or reordered.
type Channel struct {
	conn    io.ReadWriter
	out, in direction
}

type direction struct {
	aead  cipher.AEAD
	count uint64
}

// NewChannel takes a session's two keys.
func NewChannel(conn io.ReadWriter, sendKey, receiveKey [32]byte) *Channel {
	return &Channel{conn, newDirection(sendKey), newDirection(receiveKey)}
}

// Send encrypts a message.
func (c *Channel) Send(message []byte) error {
	return Send(c.conn, c.out.aead.Seal(nil, c.out.nextNonce(), message, nil))
}

// Receive fails unless the other side has the same keys.
func (c *Channel) Receive() ([]byte, error) {
	sealed, err := Receive(c.conn)
	if err != nil {
		return nil, err
	}
	return c.in.aead.Open(nil, c.in.nextNonce(), sealed, nil)
}

func newDirection(key [32]byte) direction {
	// Neither can fail with a key of this length.
	block, _ := aes.NewCipher(key[:])
	aead, _ := cipher.NewGCM(block)
	return direction{aead: aead}
}

func (d *direction) nextNonce() []byte {
	d.count++
	return binary.BigEndian.AppendUint64(make([]byte, 4), d.count)
}
