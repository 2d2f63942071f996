// Driver answers the requests of clients/vectors/README.md with the Go client.
package main

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"slices"
	"strconv"

	kemd "kemd/clients/go"
)

type message struct {
	Op, Key, Context string
	Items            []string
	Store            store
}

func main() {
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var request message
		if err := input.Decode(&request); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		items := []string{}
		for _, result := range answer(context.Background(), request) {
			if refusal, ok := errors.AsType[*kemd.Error](result.Err); ok && !kemd.IsRetryable(refusal) {
				items = append(items, "!"+refusal.Reason)
			} else {
				items = append(items, hex.EncodeToString(must(result.Data, result.Err)))
			}
		}
		check(output.Encode(map[string]any{"items": items, "store": request.Store}))
	}
}

func answer(ctx context.Context, request message) (results []kemd.Result) {
	client := must(kemd.New(kemd.ConfigFromEnv()))
	defer client.Close()
	key, aad := request.Key, must(hex.DecodeString(request.Context))
	rows := kemd.NewRowCipher(client, key, request.Store, aad, nil)
	var items []kemd.Item
	for _, item := range request.Items {
		items = append(items, kemd.Item{Data: must(hex.DecodeString(item)), AAD: aad})
	}
	one := func(row, data []byte) ([]byte, error) {
		var file bytes.Buffer
		switch request.Op {
		case "seal":
			return client.Seal(ctx, key, data, aad)
		case "open":
			return client.Open(ctx, data, aad)
		case "encrypt-rows":
			return rows.Encrypt(ctx, row, data)
		case "decrypt-rows":
			return rows.Decrypt(ctx, row, data)
		case "accept":
			keys, err := client.AcceptSession(ctx, key, data, aad)
			return joined(keys), err
		case "seal-file":
			err := client.SealFile(ctx, key, &file, bytes.NewReader(data), aad)
			return file.Bytes(), err
		case "open-file":
			err := client.OpenFile(ctx, &file, bytes.NewReader(data), aad)
			return file.Bytes(), err
		}
		return nil, errors.New("unknown operation " + request.Op)
	}

	switch request.Op {
	case "create":
		must(client.CreateKey(ctx, key, ""))
	case "rotate":
		must(client.RotateKey(ctx, key))
	case "disable":
		check(client.DisableVersion(ctx, key, 1))
	case "rewrap-rows":
		must(rows.Rewrap(ctx))
	case "rescue-rows":
		must(rows.Rescue(ctx))
	case "seal-all":
		return must(client.SealAll(ctx, key, items))
	case "open-all":
		return must(client.OpenAll(ctx, key, items))
	case "rewrap-all":
		return must(client.RewrapAll(ctx, items, nil))
	case "rescue-all":
		return must(client.RescueAll(ctx, items, nil))
	case "data-key":
		made := must(client.GenerateDataKey(ctx, key, aad, nil))
		return []kemd.Result{{Data: made.Envelope}, {Data: made.Plaintext}}
	case "offer":
		offer, keys, err := client.OfferSession(ctx, key, aad)
		return []kemd.Result{{Data: offer, Err: err}, {Data: joined(keys)}}
	default:
		for index, item := range items {
			data, err := one([]byte(strconv.Itoa(index)), item.Data)
			results = append(results, kemd.Result{Data: data, Err: err})
		}
	}
	return results
}

func joined(keys kemd.SessionKeys) []byte { return slices.Concat(keys.ToServer[:], keys.ToClient[:]) }

// store has ids and envelopes in hex.
type store map[string]string

func (s store) Get(_ context.Context, id kemd.DataKeyID) ([]byte, error) {
	return hex.DecodeString(s[hex.EncodeToString(id[:])])
}

func (s store) Put(_ context.Context, id kemd.DataKeyID, envelope []byte) error {
	s[hex.EncodeToString(id[:])] = hex.EncodeToString(envelope)
	return nil
}

func (s store) All(context.Context) (map[kemd.DataKeyID][]byte, error) {
	all := map[kemd.DataKeyID][]byte{}
	for id, envelope := range s {
		all[kemd.DataKeyID(must(hex.DecodeString(id)))] = must(hex.DecodeString(envelope))
	}
	return all, nil
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
