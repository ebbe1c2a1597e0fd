package metastore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"
	"github.com/aws/smithy-go"
)

// glueBatch is Glue's limit on the partitions in one delete.
const glueBatch = 25

type glueCall[In, Out any] func(context.Context, *In, ...func(*glue.Options)) (*Out, error)

// glueClient is the calls of the SDK's client that are used. If the client itself could
// be reached from an interface, the linker would keep its hundreds of other calls in
// any program that has templates, which costs megabytes.
type glueClient struct {
	getTable             glueCall[glue.GetTableInput, glue.GetTableOutput]
	getPartition         glueCall[glue.GetPartitionInput, glue.GetPartitionOutput]
	getPartitions        glueCall[glue.GetPartitionsInput, glue.GetPartitionsOutput]
	batchDeletePartition glueCall[glue.BatchDeletePartitionInput, glue.BatchDeletePartitionOutput]
	deleteTable          glueCall[glue.DeleteTableInput, glue.DeleteTableOutput]
}

func newGlueClient(config aws.Config) *glueClient {
	c := glue.NewFromConfig(config)
	return &glueClient{c.GetTable, c.GetPartition, c.GetPartitions, c.BatchDeletePartition, c.DeleteTable}
}

// GetPartitions serves the SDK's paginator.
func (c *glueClient) GetPartitions(ctx context.Context, input *glue.GetPartitionsInput, options ...func(*glue.Options)) (*glue.GetPartitionsOutput, error) {
	return c.getPartitions.do(ctx, input, options...)
}

// glueTable is a table in the Glue catalog.
type glueTable struct {
	client *glueClient
	// catalogID is nil for the catalog of the caller's own account.
	catalogID       *string
	database, table *string
}

// Glue keeps a client for each region, so that calls share connections. Its zero value is ready for use.
type Glue struct{ clients sync.Map }

// Open returns a table of a Glue catalog. Every call must pass the same config.
func (c *Glue) Open(config aws.Config, store Metastore, uri URI) (Table, error) {
	config.Region = cmp.Or(store.Region, config.Region)
	if config.Region == "" || config.Credentials == nil {
		return Table{}, Refusal("Glue needs AWS credentials and a region: set AWS_REGION, or the metastore's `region` in howdah.yaml")
	}
	client, ok := c.clients.Load(config.Region)
	if !ok {
		client, _ = c.clients.LoadOrStore(config.Region, newGlueClient(config))
	}
	g := glueTable{client: client.(*glueClient), database: &uri.Database, table: &uri.Table}
	if store.CatalogID != "" {
		g.catalogID = &store.CatalogID
	}
	return Table{g, uri.Spec}, nil
}

func (glueTable) close() {}

// do makes one call, in which the SDK repeats what is throttled or lost, and puts
// its error in the terms of Table.
func (call glueCall[In, Out]) do(ctx context.Context, input *In, options ...func(*glue.Options)) (*Out, error) {
	timed, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	output, err := call(timed, input, options...)
	return output, glueError(ctx, err)
}

// glueError goes by codes and not by types: the SDK has a type for an error only
// where an operation declares it, and a batch reports its errors as codes.
func glueError(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	// Only Glue's own answer counts, and not that of a service that was asked for credentials.
	answer, ok := errors.AsType[smithy.APIError](err)
	if !ok || fromAnotherService(err) {
		return unanswered(ctx, "Glue", err)
	}
	switch answer.ErrorCode() {
	case "EntityNotFoundException":
		return absent(answer.ErrorMessage())
	case "AccessDeniedException":
		return fmt.Errorf("%w: Glue refuses Howdah's AWS identity: %s", fs.ErrPermission, answer.ErrorMessage())
	case "InvalidInputException", "InvalidStateException", "ValidationException":
		return Refusal("Glue: " + answer.ErrorMessage())
	}
	return unanswered(ctx, "Glue", err)
}

func fromAnotherService(err error) bool {
	for {
		call, ok := errors.AsType[*smithy.OperationError](err)
		if !ok || call.ServiceID != glue.ServiceID {
			return ok
		}
		err = call.Err
	}
}

func (g glueTable) partitionKeys(ctx context.Context) (keys []string, err error) {
	reply, err := g.client.getTable.do(ctx, &glue.GetTableInput{CatalogId: g.catalogID, DatabaseName: g.database, Name: g.table})
	if err != nil || reply.Table == nil {
		return nil, err
	}
	for _, column := range reply.Table.PartitionKeys {
		keys = append(keys, aws.ToString(column.Name))
	}
	return keys, nil
}

func (g glueTable) partitions(ctx context.Context, keys, wanted []string) ([][]string, error) {
	if !slices.Contains(wanted, "") {
		input := &glue.GetPartitionInput{CatalogId: g.catalogID, DatabaseName: g.database, TableName: g.table, PartitionValues: wanted}
		if _, err := g.client.getPartition.do(ctx, input); err != nil {
			return nil, unlessAbsent(err)
		}
		return [][]string{wanted}, nil
	}
	var terms []string
	for i, value := range wanted {
		// What would need escaping is left to the caller's own comparison.
		if value != "" && !strings.ContainsAny(value, `'"\`) {
			terms = append(terms, keys[i]+" = '"+value+"'")
		}
	}
	if len(terms) == 0 {
		return g.search(ctx, nil)
	}
	found, err := g.search(ctx, new(strings.Join(terms, " AND ")))
	if _, refused := errors.AsType[Refusal](err); refused {
		return g.search(ctx, nil) // Glue cannot filter on every key, such as one named `key`.
	}
	return found, err
}

// search reads all pages, since Glue may send an empty one before one that matches.
func (g glueTable) search(ctx context.Context, expression *string) (found [][]string, err error) {
	pages := glue.NewGetPartitionsPaginator(g.client, &glue.GetPartitionsInput{
		CatalogId: g.catalogID, DatabaseName: g.database, TableName: g.table, Expression: expression, ExcludeColumnSchema: new(true),
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, partition := range page.Partitions {
			found = append(found, partition.Values)
		}
	}
	return found, nil
}

func (g glueTable) dropPartitions(ctx context.Context, partitions [][]string) error {
	for batch := range slices.Chunk(partitions, glueBatch) {
		input := &glue.BatchDeletePartitionInput{CatalogId: g.catalogID, DatabaseName: g.database, TableName: g.table}
		for _, values := range batch {
			input.PartitionsToDelete = append(input.PartitionsToDelete, types.PartitionValueList{Values: values})
		}
		reply, err := g.client.batchDeletePartition.do(ctx, input)
		if err != nil {
			return err
		}
		for _, failure := range reply.Errors {
			detail := cmp.Or(failure.ErrorDetail, &types.ErrorDetail{})
			answer := &smithy.GenericAPIError{Code: aws.ToString(detail.ErrorCode), Message: aws.ToString(detail.ErrorMessage)}
			if err := unlessAbsent(glueError(ctx, answer)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g glueTable) dropTable(ctx context.Context) error {
	_, err := g.client.deleteTable.do(ctx, &glue.DeleteTableInput{CatalogId: g.catalogID, DatabaseName: g.database, Name: g.table})
	return err
}
