package dynamo

import (
	"context"
	"fmt"
	"iter"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/howdah/howdah/engine/store"
)

// maxPage is more rows than fit in the 1 MB that DynamoDB returns at a time.
const maxPage = 1 << 16

// Query reads consistently, a page at a time.
func (t *Table) Query(ctx context.Context, r store.Range) iter.Seq2[store.Item, error] {
	return scan(ctx, t, dynamodb.QueryInput{ConsistentRead: new(true)}, primary, r, decodeItem)
}

// Lookup reads a global secondary index, a page at a time.
func (t *Table) Lookup(ctx context.Context, index store.Index, r store.Range) iter.Seq2[store.Entry, error] {
	keys := schemaOf(index)
	return scan(ctx, t, dynamodb.QueryInput{IndexName: new(index.String())}, keys, r, func(row attributes) (store.Entry, error) {
		return store.Entry{Sort: keys.decode(row).Sort, Item: primary.decode(row)}, nil
	})
}

func scan[T any](ctx context.Context, t *Table, base dynamodb.QueryInput, keys keySchema, r store.Range, decode func(attributes) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if r.Partition == "" || r.To != "" && r.From >= r.To {
			return
		}
		input := base
		input.TableName, input.ScanIndexForward = &t.name, new(!r.Descending)
		input.KeyConditionExpression, input.ExpressionAttributeValues = keys.condition(r)
		// A caller that reads past the page it expected gets ever larger ones.
		for page := min(r.Page, maxPage); ; page = min(2*page, maxPage) {
			if page > 0 {
				input.Limit = new(int32(page))
			}
			out, err := t.client.Query(ctx, &input)
			if err != nil {
				yield(*new(T), fmt.Errorf("query %s: %w", r.Partition, err))
				return
			}
			for _, row := range out.Items {
				if keys.decode(row).Sort == r.To {
					continue // BETWEEN includes its upper end.
				}
				if value, err := decode(row); !yield(value, err) || err != nil {
					return
				}
			}
			input.ExclusiveStartKey = out.LastEvaluatedKey
			if len(out.LastEvaluatedKey) == 0 {
				return
			}
		}
	}
}

func (k keySchema) condition(r store.Range) (*string, attributes) {
	values := attributes{":partition": text(r.Partition)}
	if r.From != "" {
		values[":from"] = text(r.From)
	}
	if r.To != "" {
		values[":to"] = text(r.To)
	}
	condition := k.partition + " = :partition"
	switch {
	case r.From != "" && r.To != "":
		condition += " AND " + k.sort + " BETWEEN :from AND :to"
	case r.From != "":
		condition += " AND " + k.sort + " >= :from"
	case r.To != "":
		condition += " AND " + k.sort + " < :to"
	}
	return &condition, values
}
