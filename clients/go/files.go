package kemd

import (
	"bufio"
	"bytes"
	"context"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"slices"

	"golang.org/x/crypto/chacha20poly1305"
)

// SealFile encrypts a stream of any size, in constant memory.
func (c *Client) SealFile(ctx context.Context, name string, dst io.Writer, src io.Reader, aad []byte) error {
	key, salt := random(dataKeyLen), random(saltLen)
	defer clear(key)
	envelope, err := c.Seal(ctx, name, key, fileAAD(aad))
	if err != nil {
		return err
	}
	if _, err := dst.Write(append(fileHeader(envelope), salt...)); err != nil {
		return err
	}
	return stream(ctx, dst, src, key, salt, chunkLen, func(aead cipher.AEAD, nonce, chunk []byte) ([]byte, error) {
		return aead.Seal(chunk[:0], nonce, chunk, nil), nil
	})
}

// OpenFile decrypts a sealed file. Each byte written is authentic, but dst is whole only if there is
// no error.
func (c *Client) OpenFile(ctx context.Context, dst io.Writer, src io.Reader, aad []byte) error {
	envelope, err := readFileHeader(src)
	if err != nil {
		return err
	}
	salt, err := readExactly(src, saltLen)
	if err != nil {
		return err
	}
	key, err := c.Open(ctx, envelope, fileAAD(aad))
	if err != nil {
		return err
	}
	defer clear(key)
	if len(key) != dataKeyLen {
		return ErrOpenFailed
	}
	return stream(ctx, dst, src, key, salt, chunkLen+tagLen, func(aead cipher.AEAD, nonce, chunk []byte) ([]byte, error) {
		plaintext, err := aead.Open(chunk[:0], nonce, chunk, nil)
		if err != nil {
			return nil, openFailed("the encrypted data is altered or cut short")
		}
		return plaintext, nil
	})
}

// RewrapFile rewraps a sealed file's envelope, and copies its body unread.
func (c *Client) RewrapFile(ctx context.Context, dst io.Writer, src io.Reader, aad []byte, options *RewrapOptions) error {
	envelope, err := readFileHeader(src)
	if err != nil {
		return err
	}
	if envelope, err = c.Rewrap(ctx, envelope, fileAAD(aad), options); err != nil {
		return err
	}
	_, err = io.Copy(dst, io.MultiReader(bytes.NewReader(fileHeader(envelope)), src))
	return err
}

// stream is the STREAM construction: a chunk's nonce holds its index, and whether it is the last.
func stream(ctx context.Context, dst io.Writer, src io.Reader, key, salt []byte, size int, convert func(aead cipher.AEAD, nonce, chunk []byte) ([]byte, error)) error {
	chunkKey, err := hkdf.Key(sha256.New, key, salt, "payload", chacha20poly1305.KeySize)
	if err != nil {
		return err
	}
	defer clear(chunkKey)
	aead, err := chacha20poly1305.New(chunkKey)
	if err != nil {
		return err
	}
	input, buffer := bufio.NewReaderSize(src, size+1), make([]byte, chunkLen+tagLen)
	var nonce [chacha20poly1305.NonceSize]byte
	for index := uint64(0); ctx.Err() == nil; index++ {
		// One byte more shows that the chunk is not the last. Only io.EOF is an end: a source that
		// breaks off must not be sealed as if it were whole.
		ahead, err := input.Peek(size + 1)
		last := err == io.EOF
		if err != nil && !last {
			return err
		}
		binary.BigEndian.PutUint64(nonce[3:], index)
		if last {
			nonce[11] = 1
		}
		taken := copy(buffer[:size], ahead)
		_, _ = input.Discard(taken) // It cannot fail on bytes that are buffered.
		output, err := convert(aead, nonce[:], buffer[:taken])
		if err != nil {
			return err
		}
		if _, err := dst.Write(output); err != nil || last {
			return err
		}
	}
	return ctx.Err()
}

// fileAAD has a prefix that keeps an ordinary envelope from being taken for a data key's.
func fileAAD(aad []byte) []byte {
	return slices.Concat([]byte(fileMagic), []byte{formatVersion}, aad)
}

func fileHeader(envelope []byte) []byte {
	header := binary.BigEndian.AppendUint32(append([]byte(fileMagic), formatVersion), uint32(len(envelope)))
	return append(header, envelope...)
}

func readFileHeader(src io.Reader) (envelope []byte, err error) {
	prefix, err := readExactly(src, 9)
	if err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(prefix[5:])
	switch {
	case string(prefix[:4]) != fileMagic:
		return nil, openFailed("not a sealed file: it does not start with KEMF")
	case prefix[4] != formatVersion:
		return nil, openFailed("the file's format is unknown to this release")
	case length > maxEnvelopeLen:
		return nil, openFailed("the sealed file's header is damaged")
	}
	return readExactly(src, int(length))
}

func readExactly(src io.Reader, length int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(src, int64(length)))
	if err == nil && len(data) < length {
		return nil, openFailed("not a sealed file: it is too short")
	}
	return data, err
}

func random(length int) []byte {
	data := make([]byte, length)
	rand.Read(data)
	return data
}

const (
	fileMagic      = "KEMF"
	maxEnvelopeLen = 1 << 20
	chunkLen       = 64 << 10
	dataKeyLen     = 32
	saltLen        = 16
	tagLen         = 16
)
