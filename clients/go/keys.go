package kemd

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
)

// Key describes a named key.
type Key struct {
	Name, Algorithm, Purpose string
	PrimaryVersion           uint32
}

// CreateKey makes a key. An empty algorithm is ml-kem-768.
func (c *Client) CreateKey(ctx context.Context, name, algorithm string) (key Key, err error) {
	defer c.recipients.clear()
	// With an id, a change that is sent twice acts once.
	err = c.send(ctx, "/v1/keys", fields{"name": name, "algorithm": algorithm, "requestId": rand.Text()}, &key, true)
	return key, err
}

// GetKey describes a key.
func (c *Client) GetKey(ctx context.Context, name string) (key Key, err error) {
	err = c.onKey(ctx, name, "", nil, &key)
	return key, err
}

// RotateKey adds a version, and makes it the primary one.
func (c *Client) RotateKey(ctx context.Context, name string) (key Key, err error) {
	defer c.recipients.clear()
	err = c.onKey(ctx, name, "/rotate", fields{"requestId": rand.Text()}, &key)
	return key, err
}

// DisableVersion has the service refuse a version, other than the primary one.
func (c *Client) DisableVersion(ctx context.Context, name string, version uint32) error {
	return c.changeVersion(ctx, name, version, "disable")
}

// EnableVersion undoes [Client.DisableVersion].
func (c *Client) EnableVersion(ctx context.Context, name string, version uint32) error {
	return c.changeVersion(ctx, name, version, "enable")
}

func (c *Client) changeVersion(ctx context.Context, name string, version uint32, action string) error {
	defer c.recipients.clear()
	return c.onKey(ctx, name, fmt.Sprintf("/versions/%d/%s", version, action), fields{}, &struct{}{})
}

// checkName passes only names that need no escaping in a path.
func checkName(name string) error {
	if !keyName.MatchString(name) {
		return &Error{Reason: "INVALID_KEY_NAME", Message: "a key name has 1 to 128 of a-z 0-9 . _ -, starting with a letter or digit"}
	}
	return nil
}

var keyName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,127}$`)
