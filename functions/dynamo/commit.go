package dynamo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/howdah/howdah/engine/store"
)

// errUnsure must not match store.ErrConflict, which promises that nothing changed.
var errUnsure = errors.New("a reply was lost and the items have changed since, so the commit may have been applied")

// commit is one call of Commit, with all its tries.
type commit struct {
	table  *Table
	writes []store.Write
	id     string
	// inDoubt is set once a request has ended without an answer from DynamoDB.
	inDoubt bool
}

// Commit is a transaction only if it has several writes, since that costs double.
func (t *Table) Commit(ctx context.Context, writes ...store.Write) error {
	if len(writes) == 0 {
		return nil
	}
	c := &commit{table: t, writes: writes, id: rand.Text()}
	err := whileBusy.Retry(ctx, func() (bool, error) {
		err := c.send(ctx)
		if stale(err) {
			return false, c.explainFailedCondition(ctx)
		}
		return busy(err), err
	})
	if err != nil {
		return fmt.Errorf("commit %s: %w", writes[0].Key, err)
	}
	return nil
}

func (c *commit) send(ctx context.Context) error {
	client := c.table.client
	steps := make([]types.TransactWriteItem, len(c.writes))
	for i, write := range c.writes {
		steps[i] = c.step(write)
	}
	var err error
	put, del := steps[0].Put, steps[0].Delete
	switch {
	case len(steps) > 1:
		_, err = client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: steps}, c.watch)
	case put != nil:
		_, err = client.PutItem(ctx, &dynamodb.PutItemInput{
			TableName: put.TableName, Item: put.Item,
			ConditionExpression: put.ConditionExpression, ExpressionAttributeValues: put.ExpressionAttributeValues,
		}, c.watch)
	case del != nil:
		_, err = client.DeleteItem(ctx, &dynamodb.DeleteItemInput{
			TableName: del.TableName, Key: del.Key,
			ConditionExpression: del.ConditionExpression, ExpressionAttributeValues: del.ExpressionAttributeValues,
		}, c.watch)
	default:
		var items []store.Item
		items, err = c.table.Get(ctx, c.writes[0].Key)
		if err == nil && items[0].Version != c.writes[0].Version {
			err = store.ErrConflict
		}
	}
	return err
}

func (c *commit) step(write store.Write) types.TransactWriteItem {
	table, key := &c.table.name, primary.encode(write.Key)
	condition, values := new("attribute_not_exists("+versionAttribute+")"), attributes(nil)
	if write.Version != 0 {
		condition, values = new(versionAttribute+" = :version"), attributes{":version": number(write.Version)}
	}
	switch write.Op {
	case store.Put:
		return types.TransactWriteItem{Put: &types.Put{
			TableName: table, Item: encodeItem(write, c.id), ConditionExpression: condition, ExpressionAttributeValues: values,
		}}
	case store.Delete:
		return types.TransactWriteItem{Delete: &types.Delete{
			TableName: table, Key: key, ConditionExpression: condition, ExpressionAttributeValues: values,
		}}
	}
	return types.TransactWriteItem{ConditionCheck: &types.ConditionCheck{
		TableName: table, Key: key, ConditionExpression: condition, ExpressionAttributeValues: values,
	}}
}

// watch looks at each attempt that the SDK makes. After any failure but a
// refusal, the write may have been applied, and its retry then fails its own condition.
func (c *commit) watch(o *dynamodb.Options) {
	look := func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleFinalize(ctx, in)
		if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); err != nil && (!ok || reply.HTTPStatusCode() != http.StatusBadRequest) {
			c.inDoubt = true
		}
		return out, metadata, err
	}
	o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
		return stack.Finalize.Add(middleware.FinalizeMiddlewareFunc("NoteDoubt", look), middleware.After)
	})
}

// explainFailedCondition works out what a failed condition means. In doubt, the writer of the
// version that one of the puts would have made decides.
func (c *commit) explainFailedCondition(ctx context.Context) error {
	if !c.inDoubt {
		return store.ErrConflict
	}
	for _, write := range c.writes {
		if write.Op != store.Put {
			continue
		}
		rows, err := c.table.read(ctx, []store.Key{write.Key})
		if err != nil {
			return err
		}
		if textOf(rows[write.Key][commitAttribute]) == c.id {
			return nil
		}
		if item, err := decodeItem(rows[write.Key]); err == nil && item.Version == write.Version+1 {
			return store.ErrConflict
		}
	}
	return errUnsure
}

// stale reports whether an item was not at the version demanded.
func stale(err error) bool {
	_, failed := errors.AsType[*types.ConditionalCheckFailedException](err)
	return failed || cancelledFor(err, "ConditionalCheckFailed")
}

// busy reports whether the write met a transaction under way, or a transaction
// was throttled. The SDK retries neither.
func busy(err error) bool {
	_, overlap := errors.AsType[*types.TransactionConflictException](err)
	return overlap || cancelledFor(err, "TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded")
}

func cancelledFor(err error, codes ...string) bool {
	cancelled, ok := errors.AsType[*types.TransactionCanceledException](err)
	return ok && slices.ContainsFunc(cancelled.CancellationReasons, func(reason types.CancellationReason) bool {
		return slices.Contains(codes, aws.ToString(reason.Code))
	})
}
