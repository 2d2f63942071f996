// Seals a plain HPKE message here, and has kemd open it: go run main.go [-kdf KDF] [-aead AEAD] KEY
//
// It needs only the standard library. An application would use the package in clients/go.
package main

import (
	"bytes"
	"cmp"
	"crypto/hpke"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"time"
)

// kemd's names for the parts of a suite.
var (
	kems = map[string]hpke.KEM{"ml-kem-768": hpke.MLKEM768(), "ml-kem-1024": hpke.MLKEM1024(), "x-wing": hpke.MLKEM768X25519()}
	kdfs = map[string]hpke.KDF{
		"hkdf-sha256": hpke.HKDFSHA256(), "hkdf-sha384": hpke.HKDFSHA384(), "hkdf-sha512": hpke.HKDFSHA512(),
		"shake128": hpke.SHAKE128(), "shake256": hpke.SHAKE256(),
	}
	aeads = map[string]hpke.AEAD{"aes-128-gcm": hpke.AES128GCM(), "aes-256-gcm": hpke.AES256GCM(), "chacha20-poly1305": hpke.ChaCha20Poly1305()}
)

func main() {
	kdf := flag.String("kdf", "hkdf-sha256", "the key derivation function")
	aead := flag.String("aead", "aes-256-gcm", "the cipher")
	flag.Parse()
	if flag.NArg() != 1 || kdfs[*kdf] == nil || aeads[*aead] == nil {
		log.Fatal("usage: main [-kdf KDF] [-aead AEAD] KEY")
	}
	client := newClient(cmp.Or(os.Getenv("KEMCTL_CREDENTIALS"), "kemd-data/admin"))
	url := cmp.Or(os.Getenv("KEMCTL_SERVER"), "https://localhost:8443") + "/v1/keys/" + flag.Arg(0)

	var key struct {
		Version   uint32
		Algorithm string
		PublicKey []byte
	}
	decode(must(client.Get(url+"/public-key")), &key)
	kem, known := kems[key.Algorithm]
	if !known {
		log.Fatalf("crypto/hpke has no %q", key.Algorithm)
	}

	// Sealing needs only the public key. Keep its version with the message.
	info, aad := []byte("example"), []byte("row 7")
	enc, sender, err := hpke.NewSender(must(kem.NewPublicKey(key.PublicKey)), kdfs[*kdf], aeads[*aead], info)
	if err != nil {
		log.Fatal(err)
	}
	ciphertext := must(sender.Seal(aad, []byte("hello from Go")))

	request := must(json.Marshal(map[string]any{
		"version": key.Version, "enc": enc, "ciphertext": ciphertext,
		"info": info, "aad": aad, "kdf": *kdf, "aead": *aead,
	}))
	var opened struct{ Plaintext []byte }
	decode(must(client.Post(url+"/open", "application/json", bytes.NewReader(request))), &opened)
	fmt.Println(string(opened.Plaintext))
}

func newClient(credentials string) *http.Client {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(must(os.ReadFile(credentials + "/ca.pem")))
	identity := must(tls.LoadX509KeyPair(credentials+"/cert.pem", credentials+"/key.pem"))
	config := &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{identity}, MinVersion: tls.VersionTLS13}
	return &http.Client{Transport: &http.Transport{TLSClientConfig: config}, Timeout: 30 * time.Second}
}

func decode(reply *http.Response, into any) {
	defer reply.Body.Close()
	body := must(io.ReadAll(reply.Body))
	if reply.StatusCode != http.StatusOK {
		log.Fatalf("%s: %s", reply.Status, body)
	}
	if err := json.Unmarshal(body, into); err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
