package kemd

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/hpke"
	"encoding/json"
	"encoding/pem"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

// service is a real kemd, from the folder KEM_PROGRAMS or the debug build.
type service struct {
	Config
	data string
}

func program(name string, arguments ...string) *exec.Cmd {
	return exec.Command(filepath.Join(cmp.Or(os.Getenv("KEM_PROGRAMS"), "../../target/debug"), name), arguments...)
}

func start(t *testing.T) (service, *Client) {
	data := filepath.Join(t.TempDir(), "data")
	server := program("kemd", "--data-dir", data, "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0")
	server.Env = append(os.Environ(), "KEMD_LOG_FORMAT=json", "KEMD_LOG_LEVEL=info")
	log := must(server.StderrPipe())
	is(t, server.Start(), nil)
	t.Cleanup(func() { server.Process.Kill(); server.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, rest, found := strings.Cut(lines.Text(), `"api":"`); found {
			go io.Copy(io.Discard, log)
			address, _, _ := strings.Cut(rest, `"`)
			config := Config{URL: address, Credentials: filepath.Join(data, "admin"), Timeout: 4 * time.Minute}
			return service{config, data}, connect(t, config)
		}
	}
	t.Fatal("kemd did not start")
	return service{}, nil
}

func (s service) issue(t *testing.T, name string) string {
	folder := filepath.Join(t.TempDir(), name)
	must(program("kemctl", "credentials", "issue", name, "--data-dir", s.data, "--out", folder).Output())
	return folder
}

func read(folder, name string) string { return string(must(os.ReadFile(filepath.Join(folder, name)))) }

func identity(t *testing.T, client *Client) string {
	var reply struct{ Identity string }
	is(t, client.Get(t.Context(), "/v1/whoami", &reply), nil)
	return reply.Identity
}

func TestExportSecretMatchesCryptoHPKE(t *testing.T) {
	_, client := start(t)
	kdfs := map[string]hpke.KDF{
		"hkdf-sha256": hpke.HKDFSHA256(), "hkdf-sha384": hpke.HKDFSHA384(), "hkdf-sha512": hpke.HKDFSHA512(),
		"shake128": hpke.SHAKE128(), "shake256": hpke.SHAKE256(),
	}
	aeads := map[string]hpke.AEAD{
		"aes-128-gcm": hpke.AES128GCM(), "aes-256-gcm": hpke.AES256GCM(),
		"chacha20-poly1305": hpke.ChaCha20Poly1305(), "export-only": hpke.ExportOnly(),
	}
	for name := range kems {
		must(client.CreateKey(t.Context(), name, name))
		key := must(client.Recipient(t.Context(), name)).key
		for kdf := range kdfs {
			for aead := range aeads {
				enc, sender, err := hpke.NewSender(key, kdfs[kdf], aeads[aead], []byte("info"))
				is(t, err, nil)
				for _, length := range []int{16, 65, 1024} {
					var reply struct{ Secret []byte }
					request := fields{"version": 1, "enc": enc, "info": []byte("info"), "context": []byte("context"), "length": length, "kdf": kdf, "aead": aead}
					is(t, client.Post(t.Context(), "/v1/keys/"+name+"/export-secret", request, &reply), nil)
					if !bytes.Equal(reply.Secret, must(sender.Export("context", length))) {
						t.Errorf("%s, %s, %s: the %d bytes differ", name, kdf, aead, length)
					}
				}
			}
		}
	}
}

func TestADecapsulatorKeepsItsVersionAndServesCryptoHPKE(t *testing.T) {
	_, client := start(t)
	for name := range kems {
		must(client.CreateKey(t.Context(), name, name))
		must(client.RotateKey(t.Context(), name))
		key := must(client.Decapsulator(t.Context(), name, 1))
		secret, ciphertext := key.Encapsulator().Encapsulate()
		equal(t, string(must(key.Decapsulate(ciphertext))), string(secret))
		equal(t, string(must(client.Decapsulate(t.Context(), name, 1, ciphertext))), string(secret))
		if name != "x-wing" {
			private, kdf, aead := must(hpke.NewMLKEMPrivateKey(key)), hpke.HKDFSHA256(), hpke.AES128GCM()
			sealed := must(hpke.Seal(private.PublicKey(), kdf, aead, nil, []byte("hi")))
			equal(t, string(must(hpke.Open(private, kdf, aead, nil, sealed))), "hi")
		}
	}
	must(client.CreateKey(t.Context(), "research", "tiger-128"))
	_, err := client.Decapsulator(t.Context(), "research", 1)
	is(t, err, ErrUnsuitableKey)
	_, _, err = client.OfferSession(t.Context(), "research", nil)
	is(t, err, ErrUnsuitableKey)
}

func TestCredentials(t *testing.T) {
	service, _ := start(t)
	config := service.Config
	t.Run("as people save them", func(t *testing.T) {
		for _, save := range []func(string) string{
			strings.NewReplacer("\n", "\r\n").Replace,
			strings.NewReplacer("\n", "\n  ").Replace,
			strings.NewReplacer("\n", " ").Replace,
			func(text string) string { return "\ufeff" + text },
			func(text string) string { return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00" },
			func(text string) string { block, _ := pem.Decode([]byte(text)); return string(block.Bytes) },
			func(text string) string { return read(service.Credentials, "ca.pem") + text },
		} {
			config.Credentials = t.TempDir()
			for own, inSecret := range map[string]string{"ca.pem": "ca.crt", "cert.pem": "tls.crt", "key.pem": "tls.key"} {
				write(t, config.Credentials, inSecret, save(read(service.Credentials, own)))
			}
			equal(t, identity(t, connect(t, config)), "cert:kemd-admin")
		}
	})
	t.Run("are followed once whole", func(t *testing.T) {
		config.Credentials = service.issue(t, "old")
		client, renewed := connect(t, config), service.issue(t, "new")
		for _, step := range [][2]string{{"cert.pem", "cert:old"}, {"key.pem", "cert:new"}} {
			equal(t, identity(t, client), "cert:old")
			write(t, config.Credentials, step[0], read(renewed, step[0]))
			time.Sleep(tlsInterval)
			equal(t, identity(t, client), step[1])
		}
		_, err := client.OpenAll(t.Context(), "k", []Item{{Data: make([]byte, 3<<20)}})
		is(t, err, ErrPermissionDenied)
	})
	t.Run("of another CA are refused by either side", func(t *testing.T) {
		other, _ := start(t)
		for _, trusted := range []string{service.Credentials, other.Credentials} {
			client := connect(t, Config{URL: other.URL, Credentials: service.Credentials, CAFile: filepath.Join(trusted, "ca.pem")})
			is(t, client.Get(t.Context(), "/v1/whoami", new(any)), ErrTLS)
		}
	})
}

func TestAPublicKeyIsCachedUntilThisClientChangesIt(t *testing.T) {
	service, client := start(t)
	version := func() uint32 { return must(client.Recipient(t.Context(), "k")).Version() }
	must(client.CreateKey(t.Context(), "k", ""))
	equal(t, version(), 1)
	must(connect(t, service.Config).RotateKey(t.Context(), "k"))
	equal(t, version(), 1)
	must(client.RotateKey(t.Context(), "k"))
	equal(t, version(), 3)
	_, err := client.CreateKey(t.Context(), "k", "")
	is(t, err, ErrKeyExists)
	_, err = client.GetKey(t.Context(), "other")
	is(t, err, ErrKeyNotFound)

	var saved json.RawMessage
	is(t, client.Get(t.Context(), "/v1/keys/k/public-key", &saved), nil)
	recipient := must(ParseRecipient(saved))
	_, err = ParseRecipient(bytes.Replace(saved, []byte(recipient.Fingerprint()), []byte("00"), 1))
	equal(t, err != nil, true)
}

func TestLargeAndBadItemsFailAlone(t *testing.T) {
	_, client := start(t)
	must(client.CreateKey(t.Context(), "k", ""))
	large := Item{Data: must(client.Seal(t.Context(), "k", make([]byte, 3<<20), nil))}
	results := must(client.OpenAll(t.Context(), "k", []Item{large, {Data: make([]byte, 7<<20)}, {}, large}))
	for index, length := range []int{3 << 20, 0, 0, 3 << 20} {
		equal(t, len(results[index].Data), length)
		equal(t, results[index].Err == nil, length > 0)
	}
}

func TestAFileMovesToAnotherKeyAndShowsTruncation(t *testing.T) {
	_, client := start(t)
	ctx, data := t.Context(), random(2*chunkLen)
	must(client.CreateKey(ctx, "k", ""))
	must(client.CreateKey(ctx, "target", ""))
	var sealed, moved, opened bytes.Buffer
	is(t, client.SealFile(ctx, "k", &sealed, iotest.HalfReader(bytes.NewReader(data)), nil), nil)
	is(t, client.RewrapFile(ctx, &moved, &sealed, nil, &RewrapOptions{To: "target"}), nil)
	file := moved.Bytes()
	is(t, client.OpenFile(ctx, &opened, iotest.DataErrReader(&moved), nil), nil)
	equal(t, bytes.Equal(opened.Bytes(), data) && bytes.Contains(file[:100], []byte("target")), true)
	for _, end := range []int{0, 8, 100, len(file) - chunkLen - tagLen, len(file) - 2*(chunkLen+tagLen)} {
		is(t, client.OpenFile(ctx, io.Discard, bytes.NewReader(file[:end]), nil), ErrOpenFailed)
	}
	is(t, client.SealFile(ctx, "k", io.Discard, iotest.ErrReader(io.ErrUnexpectedEOF), nil), io.ErrUnexpectedEOF)
}

type table map[DataKeyID][]byte

func (t table) Get(_ context.Context, id DataKeyID) ([]byte, error) { return t[id], nil }
func (t table) All(context.Context) (map[DataKeyID][]byte, error)   { return t, nil }
func (t table) Put(_ context.Context, id DataKeyID, envelope []byte) error {
	if t == nil {
		return io.ErrShortWrite
	}
	t[id] = envelope
	return nil
}

func TestADataKeyIsStoredFirstAndBoundedInUsesAndAge(t *testing.T) {
	_, client := start(t)
	ctx, store := t.Context(), table{}
	must(client.CreateKey(ctx, "k", ""))
	full := NewRowCipher(client, "k", table(nil), nil, nil)
	byUses := NewRowCipher(client, "k", store, nil, &RowOptions{MaxUses: 10})
	for range 25 {
		must(byUses.Encrypt(ctx, nil, nil))
		_, err := full.Encrypt(ctx, nil, nil)
		is(t, err, io.ErrShortWrite)
	}
	equal(t, len(store), 3)

	byAge := NewRowCipher(client, "k", store, nil, &RowOptions{MaxAge: time.Nanosecond})
	must(byAge.Encrypt(ctx, nil, nil))
	value := must(byAge.Encrypt(ctx, nil, nil))
	equal(t, len(store), 5)
	must(client.RotateKey(ctx, "k"))
	is(t, client.DisableVersion(ctx, "k", 1), nil)
	_, err := byAge.Decrypt(ctx, nil, value)
	is(t, err, ErrVersionNotEnabled)
}
