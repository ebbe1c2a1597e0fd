// Package dynamo keeps the engine's items in one DynamoDB table.
package dynamo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/howdah/howdah/connectors/backoff"
	"github.com/howdah/howdah/engine/store"
)

// maxBatch is the most keys in one BatchGetItem.
const maxBatch = 100

// whileBusy outlasts some seconds of throttling or contention.
var whileBusy = backoff.Policy{First: 20 * time.Millisecond, Max: 2 * time.Second, Tries: 10}

// Table is a store.Table. It needs GetItem, BatchGetItem, Query, PutItem,
// DeleteItem and ConditionCheckItem on the table, and Query on its indexes.
type Table struct {
	client *dynamodb.Client
	name   string
}

// New returns the named table, which must be as Definition says.
func New(cfg aws.Config, name string) *Table {
	return &Table{name: name, client: dynamodb.NewFromConfig(cfg, func(o *dynamodb.Options) {
		o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts, o.RateLimiter = whileBusy.Tries, ratelimit.None
			o.BaseDelay, o.MaxBackoff = 25*time.Millisecond, time.Second
		})
	})}
}

// Get reads consistently, but item by item: it may see part of a commit that has not returned yet.
func (t *Table) Get(ctx context.Context, keys ...store.Key) ([]store.Item, error) {
	rows, err := t.read(ctx, keys)
	if err != nil {
		return nil, err
	}
	items := make([]store.Item, len(keys))
	for i, key := range keys {
		if rows[key] == nil {
			items[i].Key = key
			continue
		}
		items[i], err = decodeItem(rows[key])
		if err != nil {
			return nil, err
		}
	}
	return items, nil
}

// read returns the rows of the keys; an absent one is nil.
func (t *Table) read(ctx context.Context, keys []store.Key) (map[store.Key]attributes, error) {
	rows := make(map[store.Key]attributes, len(keys))
	var wanted []attributes
	for _, key := range keys {
		// DynamoDB refuses a batch that repeats a key.
		if _, repeated := rows[key]; !repeated && storable(key) {
			rows[key], wanted = nil, append(wanted, primary.encode(key))
		}
	}
	for batch := range slices.Chunk(wanted, maxBatch) {
		for len(batch) > 0 {
			found, rest, err := t.readSome(ctx, batch)
			if err != nil {
				return nil, fmt.Errorf("read %s: %w", primary.decode(batch[0]), err)
			}
			for _, row := range found {
				rows[primary.decode(row)] = row
			}
			batch = rest
		}
	}
	return rows, nil
}

// readSome reads at least one of the keys, and returns those that DynamoDB left unprocessed.
func (t *Table) readSome(ctx context.Context, keys []attributes) (found, rest []attributes, err error) {
	if len(keys) == 1 {
		out, err := t.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &t.name, Key: keys[0], ConsistentRead: new(true)})
		if err != nil || len(out.Item) == 0 {
			return nil, nil, err
		}
		return []attributes{out.Item}, nil, nil
	}
	request := map[string]types.KeysAndAttributes{t.name: {Keys: keys, ConsistentRead: new(true)}}
	err = whileBusy.Retry(ctx, func() (bool, error) {
		out, err := t.client.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{RequestItems: request})
		if err != nil {
			return false, err
		}
		found, rest = out.Responses[t.name], out.UnprocessedKeys[t.name].Keys
		if len(rest) == len(keys) {
			return true, errors.New("DynamoDB processed none of the keys")
		}
		return false, nil
	})
	return found, rest, err
}
