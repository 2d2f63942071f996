// Package kemd is the client of kemd, a post-quantum KEM service.
//
// An argument called aad is the data's context: it is not stored, and opening takes the same.
package kemd

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// Config says where the service is, and who is calling. Its files are read again as they change.
type Config struct {
	// URL is https://HOST:PORT, or replicas separated by commas, which calls take in turn.
	URL string
	// Credentials is a folder with ca.pem, cert.pem and key.pem, or a Kubernetes TLS Secret.
	Credentials string
	// CAFile, CertFile and KeyFile take the place of the folder's files.
	CAFile, CertFile, KeyFile string
	// Token or TokenFile gives a JWT to send in place of the folder's certificate.
	Token, TokenFile string
	// Timeout bounds a call, retries included, if its context has no deadline. The default is 30 s.
	Timeout time.Duration
	// MaxAttempts is 6 by default.
	MaxAttempts int
	// ResolveEvery treats each address of a host as a replica, and looks them up this often.
	ResolveEvery time.Duration
}

// ConfigFromEnv reads KEMCTL_SERVER, KEMCTL_CREDENTIALS and KEMCTL_TOKEN_FILE, with kemctl's defaults.
func ConfigFromEnv() Config {
	return Config{
		URL:         cmp.Or(os.Getenv("KEMCTL_SERVER"), "https://localhost:8443"),
		Credentials: cmp.Or(os.Getenv("KEMCTL_CREDENTIALS"), "kemd-data/admin"),
		TokenFile:   os.Getenv("KEMCTL_TOKEN_FILE"),
	}
}

// Client calls kemd. It is safe for concurrent use.
type Client struct {
	replicas      *replicas
	tls           *watched[*tls.Config]
	authorization func() string
	timeout       time.Duration
	maxAttempts   int
	recipients    *cache[string, *Recipient]
}

// New reads the credentials. The client connects at its first call.
func New(config Config) (*Client, error) {
	if config.Timeout < 0 || config.MaxAttempts < 0 {
		return nil, errors.New("kemd: Timeout and MaxAttempts cannot be negative")
	}
	c := &Client{
		timeout:     cmp.Or(config.Timeout, 30*time.Second),
		maxAttempts: cmp.Or(config.MaxAttempts, 6),
		recipients:  newCache[string, *Recipient](cachedKeys),
	}
	files, err := config.tlsFiles()
	if err != nil {
		return nil, err
	}
	if c.replicas, err = newReplicas(strings.Split(config.URL, ","), config.ResolveEvery); err != nil {
		return nil, err
	}
	if c.authorization, err = config.authorization(); err != nil {
		return nil, err
	}
	if c.tls, err = watchTLS(files...); err != nil {
		return nil, err
	}
	return c, nil
}

// Close closes the idle connections.
func (c *Client) Close() { c.replicas.close() }

// Get calls any GET route, and decodes its JSON into reply.
func (c *Client) Get(ctx context.Context, path string, reply any) error {
	if err := checkPath(path); err != nil {
		return err
	}
	return c.send(ctx, path, nil, reply, true)
}

// Post calls any POST route. It may change something, so it is not sent again after a broken connection.
func (c *Client) Post(ctx context.Context, path string, request, reply any) error {
	if err := checkPath(path); err != nil {
		return err
	}
	if request == nil {
		request = fields{}
	}
	defer c.recipients.clear()
	return c.send(ctx, path, request, reply, false)
}

// onKey makes a repeatable call below a key's path.
func (c *Client) onKey(ctx context.Context, name, action string, request, reply any) error {
	if err := checkName(name); err != nil {
		return err
	}
	return c.send(ctx, "/v1/keys/"+name+action, request, reply, true)
}

// checkPath keeps a path from running on into the host's name.
func checkPath(path string) error {
	if !strings.HasPrefix(path, "/") {
		return fmt.Errorf("kemd: the path %q does not start with /", path)
	}
	return nil
}

func (c Config) tlsFiles() ([]string, error) {
	if c.Credentials != "" {
		c.CAFile = cmp.Or(c.CAFile, inFolder(c.Credentials, "ca.pem", "ca.crt"))
		if c.Token == "" && c.TokenFile == "" {
			c.CertFile = cmp.Or(c.CertFile, inFolder(c.Credentials, "cert.pem", "tls.crt"))
			c.KeyFile = cmp.Or(c.KeyFile, inFolder(c.Credentials, "key.pem", "tls.key"))
		}
	}
	switch {
	case c.CAFile == "":
		return nil, errors.New("kemd: give Credentials or CAFile, to say which CA to trust")
	case (c.CertFile == "") != (c.KeyFile == ""):
		return nil, errors.New("kemd: CertFile and KeyFile go together")
	case c.CertFile == "":
		return []string{c.CAFile}, nil
	}
	return []string{c.CAFile, c.CertFile, c.KeyFile}, nil
}

func (c Config) authorization() (func() string, error) {
	switch {
	case c.Token != "" && c.TokenFile != "":
		return nil, errors.New("kemd: give Token or TokenFile, not both")
	case c.TokenFile != "":
		token, err := watchToken(c.TokenFile)
		return token.get, err
	case c.Token != "":
		header, err := bearer(c.Token)
		return func() string { return header }, err
	}
	return nil, nil
}

const cachedKeys = 4096
