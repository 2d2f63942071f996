package kemd

import (
	"context"
	"fmt"
)

// Item is an envelope or a plaintext, and its context.
type Item struct{ Data, AAD []byte }

// Result answers one [Item].
type Result struct {
	Data []byte
	Err  error
}

// OpenAll opens any number of envelopes of one key, in batches that fit, and gives a result for each,
// in order. The error is that of a whole call.
func (c *Client) OpenAll(ctx context.Context, name string, items []Item) ([]Result, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return c.inBatches(ctx, "/v1/keys/"+name+"/batch-open", fields{}, "envelope", items, answer.plaintext)
}

// SealAll has the service seal each plaintext, as [Client.OpenAll] opens.
func (c *Client) SealAll(ctx context.Context, name string, items []Item) ([]Result, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return c.inBatches(ctx, "/v1/keys/"+name+"/batch-seal", fields{}, "plaintext", items, answer.envelope)
}

// RewrapAll moves envelopes of any keys, as [Client.OpenAll] opens.
func (c *Client) RewrapAll(ctx context.Context, items []Item, options *RewrapOptions) ([]Result, error) {
	return c.inBatches(ctx, "/v1/envelopes/batch-rewrap", options.fields(), "envelope", items, answer.envelope)
}

// RescueAll is like [Client.RewrapAll], but also moves envelopes off versions that are disabled, and
// only within their key. It needs the rescue right.
func (c *Client) RescueAll(ctx context.Context, items []Item, options *RewrapOptions) ([]Result, error) {
	return c.inBatches(ctx, "/v1/envelopes/rescue", options.fields(), "envelope", items, answer.envelope)
}

func (c *Client) inBatches(ctx context.Context, path string, request fields, field string, items []Item, read func(answer) ([]byte, error)) ([]Result, error) {
	results, most := make([]Result, 0, len(items)), maxBatchItems
	for len(results) < len(items) {
		batch := fitting(items[len(results):], most, field)
		request["items"] = batch
		var reply struct{ Results []answer }
		err := c.send(ctx, path, request, &reply, true)
		switch tooLarge := hasReason(err, "BATCH_TOO_LARGE", "REQUEST_TOO_LARGE"); {
		case tooLarge && len(batch) > 1:
			// Only the service knows how large the new envelopes will be.
			most = len(batch) / 2
		case tooLarge:
			results = append(results, Result{Err: err})
		case err != nil:
			return nil, err
		case len(reply.Results) != len(batch):
			return nil, fmt.Errorf("%w: a batch lacks results", ErrProtocol)
		}
		for _, each := range reply.Results {
			data, err := read(each)
			results = append(results, Result{data, err})
		}
	}
	return results, nil
}

// fitting gives the first items that fit in a batch, and at least one.
func fitting(items []Item, most int, field string) (batch []fields) {
	size := 0
	for _, item := range items[:min(most, len(items))] {
		if size += len(item.Data) + len(item.AAD); size > maxBatchBytes && batch != nil {
			break
		}
		batch = append(batch, fields{field: item.Data, "aad": item.AAD})
	}
	return batch
}

const (
	maxBatchItems = 1024
	// Leaves room for base64, and for each item's framing.
	maxBatchBytes = maxRequestBytes / 2
)
