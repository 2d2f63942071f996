package kemd

import (
	"bytes"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// watched is what some files hold. While they are missing or half replaced, the last good value stays.
type watched[T any] struct {
	paths    []string
	interval time.Duration
	parse    func(contents [][]byte) (T, error)

	mu       sync.Mutex
	contents [][]byte
	value    T
	readAt   time.Time
}

func watch[T any](paths []string, interval time.Duration, parse func([][]byte) (T, error)) (*watched[T], error) {
	w := &watched[T]{paths: paths, interval: interval, parse: parse}
	return w, w.read()
}

func (w *watched[T]) get() T {
	w.mu.Lock()
	defer w.mu.Unlock()
	if time.Since(w.readAt) >= w.interval {
		_ = w.read()
	}
	return w.value
}

func (w *watched[T]) read() error {
	w.readAt = time.Now()
	var contents [][]byte
	for _, path := range w.paths {
		data, err := readFile(path)
		if err != nil {
			return unusable(path, err)
		}
		contents = append(contents, data)
	}
	if slices.EqualFunc(contents, w.contents, bytes.Equal) {
		return nil
	}
	value, err := w.parse(contents)
	if err == nil {
		w.contents, w.value = contents, value
	}
	return err
}

// watchTLS takes the CA's file and, if there is an identity, the chain's and the key's.
func watchTLS(paths ...string) (*watched[*tls.Config], error) {
	return watch(paths, tlsInterval, func(contents [][]byte) (*tls.Config, error) {
		config := &tls.Config{MinVersion: tls.VersionTLS13, RootCAs: x509.NewCertPool()}
		authorities, err := parseCertificates(contents[0])
		if err != nil {
			return nil, unusable(paths[0], err)
		}
		for _, authority := range authorities {
			config.RootCAs.AddCert(authority)
		}
		if len(paths) == 1 {
			return config, nil
		}
		key, err := parseKey(contents[2])
		if err != nil {
			return nil, unusable(paths[2], err)
		}
		identity, err := parseIdentity(contents[1], key)
		if err != nil {
			return nil, unusable(paths[1], err)
		}
		// Sent whichever CAs the service names, so that it can log why it refuses.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return identity, nil }
		return config, nil
	})
}

func watchToken(path string) (*watched[string], error) {
	return watch([]string{path}, tokenInterval, func(contents [][]byte) (string, error) {
		header, err := bearer(ascii(contents[0]))
		if err != nil {
			return "", unusable(path, err)
		}
		return header, nil
	})
}

// bearer makes the Authorization header. A token has no white space, so any is an editor's line break.
func bearer(text string) (string, error) {
	words := strings.Fields(text)
	if len(words) > 0 && strings.EqualFold(words[0], "bearer") {
		words = words[1:]
	}
	token := strings.Join(words, "")
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r < '!' || r > '~' }) {
		return "", errors.New("the bearer token is empty or not ASCII")
	}
	return "Bearer " + token, nil
}

// inFolder is the file called own or, if only that exists, the one with its name in a Kubernetes Secret.
func inFolder(folder, own, inSecret string) string {
	for _, name := range []string{own, inSecret} {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return filepath.Join(folder, name)
		}
	}
	return filepath.Join(folder, own)
}

// parseIdentity takes the chain in any order.
func parseIdentity(file []byte, key crypto.Signer) (*tls.Certificate, error) {
	chain, err := parseCertificates(file)
	if err != nil {
		return nil, err
	}
	// Every public key of the standard library has this method.
	public := key.Public().(interface{ Equal(crypto.PublicKey) bool })
	leaf := slices.IndexFunc(chain, func(each *x509.Certificate) bool { return public.Equal(each.PublicKey) })
	if leaf < 0 {
		return nil, errors.New("no certificate in it is for the private key")
	}
	chain[0], chain[leaf] = chain[leaf], chain[0]
	identity := &tls.Certificate{PrivateKey: key}
	for _, certificate := range chain {
		identity.Certificate = append(identity.Certificate, certificate.Raw)
	}
	return identity, nil
}

func parseCertificates(file []byte) ([]*x509.Certificate, error) {
	blocks, err := derBlocks(file, "certificate")
	if err != nil {
		return nil, err
	}
	return x509.ParseCertificates(bytes.Join(blocks, nil))
}

func parseKey(file []byte) (crypto.Signer, error) {
	if strings.Contains(ascii(file), "ENCRYPTED") {
		return nil, errors.New("the key is encrypted; decrypt it with `openssl pkey`")
	}
	blocks, err := derBlocks(file, "private key")
	if err != nil {
		return nil, err
	}
	if key, err := x509.ParseECPrivateKey(blocks[0]); err == nil {
		return key, nil
	}
	if key, err := x509.ParsePKCS1PrivateKey(blocks[0]); err == nil {
		return key, nil
	}
	key, _ := x509.ParsePKCS8PrivateKey(blocks[0])
	if signer, ok := key.(crypto.Signer); ok {
		return signer, nil
	}
	return nil, errors.New("it holds no RSA, ECDSA or Ed25519 private key")
}

// derBlocks gives each PEM block with this label, or the file itself if it is DER. Unlike
// encoding/pem, it takes blocks that are indented or on one line.
func derBlocks(file []byte, label string) ([][]byte, error) {
	pattern := regexp.MustCompile(`(?i)-----BEGIN[A-Z ]*` + label + `-----([^-]+)-----END`)
	var blocks [][]byte
	for _, match := range pattern.FindAllStringSubmatch(ascii(file), -1) {
		der, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(match[1]), ""))
		if err != nil || len(der) == 0 {
			return nil, fmt.Errorf("a %s in it is not base64", label)
		}
		blocks = append(blocks, der)
	}
	if blocks != nil {
		return blocks, nil
	}
	if bytes.HasPrefix(file, []byte{derSequence}) {
		return [][]byte{file}, nil
	}
	return nil, fmt.Errorf("it holds no %s in PEM or DER", label)
}

// ascii reads ASCII that was saved as UTF-8 or UTF-16, with or without a byte order mark.
func ascii(file []byte) string {
	return strings.NewReplacer("\xef\xbb\xbf", "", "\xff\xfe", "", "\xfe\xff", "", "\x00", "").Replace(string(file))
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileLen+1))
	if len(data) > maxFileLen {
		return nil, errors.New("it is larger than 4 MiB")
	}
	return data, err
}

func unusable(path string, cause error) error {
	return fmt.Errorf("kemd: cannot use %s: %w", path, cause)
}

const (
	tlsInterval = 2 * time.Second
	// Kubernetes replaces a service-account token minutes before it expires.
	tokenInterval = 10 * time.Second
	maxFileLen    = 4 << 20
	derSequence   = 0x30
)
