package kemd

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"
	"slices"
	"time"
)

// DataKeyID names a data key. It is random, and not a secret.
type DataKeyID [16]byte

// DataKeyStore is where a [RowCipher] keeps the envelopes of its data keys, such as a table of two columns.
type DataKeyStore interface {
	// Get gives nil and no error if there is no such envelope.
	Get(ctx context.Context, id DataKeyID) ([]byte, error)
	// Put adds or replaces an envelope. It must be committed on return, or values would be lost with it.
	Put(ctx context.Context, id DataKeyID, envelope []byte) error
	All(ctx context.Context) (map[DataKeyID][]byte, error)
}

// RowOptions may be nil.
type RowOptions struct {
	// MaxAge is how long a data key is used before another is made or, to decrypt, before the service
	// is asked again. The default is an hour.
	MaxAge time.Duration
	// MaxUses is how many values one data key encrypts. The default is 2²⁴.
	MaxUses uint32
}

// RowCipher encrypts the values of one column, with 45 bytes of overhead each. It is safe for
// concurrent use.
//
// It encrypts only under data keys that it has made itself, so a key planted in the store reveals nothing.
type RowCipher struct {
	client  *Client
	name    string
	column  []byte
	store   DataKeyStore
	options RowOptions
	opened  *cache[DataKeyID, cipher.AEAD]

	making  lock
	current rowKey
}

type rowKey struct {
	id       DataKeyID
	aead     cipher.AEAD
	expires  time.Time
	usesLeft uint32
}

// NewRowCipher seals data keys to the named key. Each column needs a store of its own.
func NewRowCipher(client *Client, name string, store DataKeyStore, column []byte, options *RowOptions) *RowCipher {
	given := cmp.Or(options, &RowOptions{})
	return &RowCipher{
		client: client, name: name, column: slices.Clone(column), store: store,
		options: RowOptions{cmp.Or(given.MaxAge, time.Hour), cmp.Or(given.MaxUses, 1<<24)},
		opened:  newCache[DataKeyID, cipher.AEAD](openedKeys),
		making:  make(lock, 1),
	}
}

// Encrypt encrypts a value. Decrypting it takes the same row, such as the primary key.
func (r *RowCipher) Encrypt(ctx context.Context, row, plaintext []byte) ([]byte, error) {
	key, err := r.takeUse(ctx)
	if err != nil {
		return nil, err
	}
	value := append(make([]byte, 0, rowOverhead+len(plaintext)), formatVersion)
	value = append(value, key.id[:]...)
	return key.aead.Seal(value, nil, plaintext, slices.Concat(value, row)), nil
}

// Decrypt gives [ErrOpenFailed] for a wrong row, a wrong column and altered data alike.
func (r *RowCipher) Decrypt(ctx context.Context, row, value []byte) ([]byte, error) {
	if len(value) < rowOverhead || value[0] != formatVersion {
		return nil, ErrOpenFailed
	}
	id := DataKeyID(value[1:])
	aead, err := r.opened.get(ctx, id, func() (cipher.AEAD, time.Duration, error) {
		aead, err := r.openKey(ctx, id)
		return aead, r.options.MaxAge, err
	})
	if err != nil {
		return nil, err
	}
	plaintext, err := aead.Open(nil, nil, value[rowPrefixLen:], slices.Concat(value[:rowPrefixLen], row))
	if err != nil {
		return nil, ErrOpenFailed
	}
	return plaintext, nil
}

// Rewrap moves every stored data key to the primary version, and returns how many it moved. The values
// stay as they are. If some cannot be moved the rest still are, and the errors are joined.
func (r *RowCipher) Rewrap(ctx context.Context) (moved int, err error) {
	return r.moveKeys(ctx, r.client.RewrapAll)
}

// Rescue is like [RowCipher.Rewrap], but also moves data keys off versions that are disabled. It needs
// the rescue right.
func (r *RowCipher) Rescue(ctx context.Context) (moved int, err error) {
	return r.moveKeys(ctx, r.client.RescueAll)
}

func (r *RowCipher) moveKeys(ctx context.Context, move func(context.Context, []Item, *RewrapOptions) ([]Result, error)) (moved int, err error) {
	stored, err := r.store.All(ctx)
	if err != nil {
		return 0, storeFailed(err)
	}
	var ids []DataKeyID
	var items []Item
	for id, envelope := range stored {
		ids, items = append(ids, id), append(items, Item{envelope, r.aad(id)})
	}
	results, err := move(ctx, items, nil)
	if err != nil {
		return 0, err
	}
	var failures []error
	for index, result := range results {
		if result.Err != nil {
			failures = append(failures, fmt.Errorf("data key %x: %w", ids[index], result.Err))
			continue
		}
		if err := r.store.Put(ctx, ids[index], result.Data); err != nil {
			return moved, storeFailed(err)
		}
		moved++
	}
	return moved, errors.Join(failures...)
}

func (r *RowCipher) takeUse(ctx context.Context) (rowKey, error) {
	if err := r.making.acquire(ctx); err != nil {
		return rowKey{}, err
	}
	defer r.making.release()
	if r.current.usesLeft == 0 || !time.Now().Before(r.current.expires) {
		var err error
		if r.current, err = r.makeKey(ctx); err != nil {
			return rowKey{}, err
		}
	}
	r.current.usesLeft--
	return r.current, nil
}

func (r *RowCipher) makeKey(ctx context.Context) (rowKey, error) {
	id, key := DataKeyID(random(len(DataKeyID{}))), random(dataKeyLen)
	defer clear(key)
	envelope, err := r.client.Seal(ctx, r.name, key, r.aad(id))
	if err != nil {
		return rowKey{}, err
	}
	if err := r.store.Put(ctx, id, envelope); err != nil {
		return rowKey{}, storeFailed(err)
	}
	aead, err := r.opened.get(ctx, id, func() (cipher.AEAD, time.Duration, error) {
		aead, err := rowAEAD(key)
		return aead, r.options.MaxAge, err
	})
	if err != nil {
		return rowKey{}, err
	}
	return rowKey{id, aead, time.Now().Add(r.options.MaxAge), r.options.MaxUses}, nil
}

func (r *RowCipher) openKey(ctx context.Context, id DataKeyID) (cipher.AEAD, error) {
	envelope, err := r.store.Get(ctx, id)
	if err != nil {
		return nil, storeFailed(err)
	}
	// By name, so that a data key sealed to some other key is not taken for one of ours.
	key, err := r.client.OpenWith(ctx, r.name, envelope, r.aad(id))
	if err != nil {
		return nil, err
	}
	defer clear(key)
	return rowAEAD(key)
}

func (r *RowCipher) aad(id DataKeyID) []byte {
	return slices.Concat([]byte("KEMR"), []byte{formatVersion}, id[:], r.column)
}

func rowAEAD(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil || len(key) != dataKeyLen {
		return nil, ErrOpenFailed
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func storeFailed(err error) error {
	return fmt.Errorf("kemd: the store of data keys failed: %w", err)
}

const (
	rowPrefixLen = 1 + len(DataKeyID{})
	rowOverhead  = rowPrefixLen + 12 + tagLen
	openedKeys   = 1024
)
