package filesystem

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/howdah/howdah/connectors/metastore"
)

// glueBatch is Glue's limit on the partitions in one delete.
const glueBatch = 25

// glue is a table in the Glue catalog. It signs its few requests itself, since
// the SDK's Glue client is very large.
type glue struct {
	config          aws.Config
	endpoint        string
	catalogID       string
	database, table string
}

func openGlue(ctx context.Context, access *awsAccess, store metastore.Metastore, uri hcatURI) (catalog, error) {
	config, err := access.config(ctx)
	if err != nil {
		return nil, err
	}
	config.Region = cmp.Or(store.Region, config.Region)
	if config.Region == "" || config.Credentials == nil {
		return nil, refusef("Glue needs AWS credentials and a region: set AWS_REGION, or the metastore's `region` in howdah.yaml")
	}
	public := "https://glue." + config.Region + ".amazonaws.com"
	if strings.HasPrefix(config.Region, "cn-") {
		public += ".cn"
	}
	endpoint := cmp.Or(os.Getenv("AWS_ENDPOINT_URL_GLUE"), aws.ToString(config.BaseEndpoint), public)
	return glue{config, endpoint, store.CatalogID, uri.database, uri.table}, nil
}

func (glue) close() {}

type glueInput = map[string]any

func (g glue) call(ctx context.Context, operation string, input glueInput, output any) error {
	input["DatabaseName"] = g.database
	if g.catalogID != "" {
		input["CatalogId"] = g.catalogID
	}
	timed, cancel := context.WithTimeout(ctx, ioTimeout)
	defer cancel()
	response, err := g.post(timed, operation, input)
	if err != nil {
		return opaque(ctx, "Glue", err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		if output == nil {
			return nil
		}
		return json.NewDecoder(response.Body).Decode(output)
	}
	var failure struct {
		Type    string `json:"__type"`
		Message string
	}
	_ = json.NewDecoder(response.Body).Decode(&failure) // A proxy's page leaves only the status.
	return glueError(cmp.Or(failure.Type[strings.LastIndex(failure.Type, "#")+1:], response.Status), failure.Message)
}

func (g glue) post(ctx context.Context, operation string, input glueInput) (*http.Response, error) {
	body, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(g.endpoint, "/")+"/", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "AWSGlue."+operation)
	credentials, err := g.config.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, err
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(body))
	if err := v4.NewSigner().SignHTTP(ctx, credentials, request, hash, "glue", g.config.Region, time.Now()); err != nil {
		return nil, err
	}
	return cmp.Or[aws.HTTPClient](g.config.HTTPClient, http.DefaultClient).Do(request)
}

func glueError(code, message string) error {
	switch code {
	case "EntityNotFoundException":
		return absent(message)
	case "AccessDeniedException":
		return fmt.Errorf("%w: Glue refuses Howdah's AWS identity: %s", fs.ErrPermission, message)
	case "InvalidInputException", "InvalidStateException", "ValidationException":
		return refusef("Glue: %s", message)
	}
	return errors.New("Glue: " + code + ": " + message)
}

func (g glue) partitionKeys(ctx context.Context) (keys []string, err error) {
	var reply struct {
		Table struct{ PartitionKeys []struct{ Name string } }
	}
	err = g.call(ctx, "GetTable", glueInput{"Name": g.table}, &reply)
	for _, column := range reply.Table.PartitionKeys {
		keys = append(keys, column.Name)
	}
	return keys, err
}

type gluePartition struct{ Values []string }

func (g glue) partitions(ctx context.Context, keys, wanted []string) (found [][]string, err error) {
	if !slices.Contains(wanted, "") {
		if err := g.call(ctx, "GetPartition", glueInput{"TableName": g.table, "PartitionValues": wanted}, nil); err != nil {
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
	found, err = g.search(ctx, strings.Join(terms, " AND "))
	if _, refused := errors.AsType[*Refusal](err); refused && len(terms) > 0 {
		return g.search(ctx, "") // Glue cannot filter on every key, such as one named `key`.
	}
	return found, err
}

func (g glue) search(ctx context.Context, expression string) (found [][]string, err error) {
	query := glueInput{"TableName": g.table, "ExcludeColumnSchema": true}
	if expression != "" {
		query["Expression"] = expression
	}
	for {
		var page struct {
			Partitions []gluePartition
			NextToken  string
		}
		if err := g.call(ctx, "GetPartitions", query, &page); err != nil {
			return nil, err
		}
		for _, partition := range page.Partitions {
			found = append(found, partition.Values)
		}
		query["NextToken"] = page.NextToken
		if page.NextToken == "" {
			return found, nil
		}
	}
}

func (g glue) dropPartitions(ctx context.Context, partitions [][]string) error {
	for chunk := range slices.Chunk(partitions, glueBatch) {
		var batch []gluePartition
		for _, values := range chunk {
			batch = append(batch, gluePartition{values})
		}
		var reply struct {
			Errors []struct {
				ErrorDetail struct{ ErrorCode, ErrorMessage string }
			}
		}
		if err := g.call(ctx, "BatchDeletePartition", glueInput{"TableName": g.table, "PartitionsToDelete": batch}, &reply); err != nil {
			return err
		}
		for _, failure := range reply.Errors {
			if err := unlessAbsent(glueError(failure.ErrorDetail.ErrorCode, failure.ErrorDetail.ErrorMessage)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g glue) dropTable(ctx context.Context) error {
	return g.call(ctx, "DeleteTable", glueInput{"Name": g.table}, nil)
}
