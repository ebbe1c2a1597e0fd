package metastore

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

type glueRequest struct {
	Operation, CatalogID, NextToken string
	PartitionsToDelete              []struct{ Values []string }
}

// scriptedGlue opens the partitions day=1 of a table with the keys day and shop.
// answer gives the status and the body for every call but GetTable.
func scriptedGlue(t *testing.T, answer func(glueRequest) (int, string)) Table {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := glueRequest{Operation: strings.TrimPrefix(r.Header.Get("X-Amz-Target"), "AWSGlue.")}
		err := json.NewDecoder(r.Body).Decode(&request)
		if err != nil || request.CatalogID != "42" || !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/glue/") {
			t.Errorf("got %+v, signed %q: %v", request, r.Header.Get("Authorization"), err)
		}
		status, body := http.StatusOK, `{"Table": {"PartitionKeys": [{"Name": "day"}, {"Name": "shop"}]}}`
		if request.Operation != "GetTable" {
			status, body = answer(request)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	config := aws.Config{
		Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
		Retryer: func() aws.Retryer { return retry.AddWithMaxBackoffDelay(retry.NewStandard(), time.Millisecond) },
	}
	uri := URI{Database: "sales", Table: "orders", Spec: map[string]string{"day": "1"}}
	table, err := new(Glue).Open(config, Metastore{Glue: true, Region: "eu-west-1", CatalogID: "42"}, uri)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestGlueDropsFromEveryPageInBatches(t *testing.T) {
	var batches []int
	throttled := false
	table := scriptedGlue(t, func(r glueRequest) (int, string) {
		switch {
		case r.Operation == "BatchDeletePartition":
			batches = append(batches, len(r.PartitionsToDelete))
			return http.StatusOK, `{"Errors": [{"ErrorDetail": {"ErrorCode": "EntityNotFoundException"}}]}`
		case r.NextToken == "":
			return http.StatusOK, `{"Partitions": [], "NextToken": "second"}`
		case !throttled:
			throttled = true
			return http.StatusBadRequest, `{"__type": "ThrottlingException"}`
		}
		return http.StatusOK, `{"Partitions": [` + strings.Repeat(`{"Values": ["1", "a"]}, `, 30) + `{"Values": ["01", "a"]}]}`
	})
	if err := table.Drop(t.Context()); err != nil || !slices.Equal(batches, []int{25, 5}) {
		t.Errorf("dropped batches of %v: %v", batches, err)
	}
}

func TestGluesErrors(t *testing.T) {
	answers := []error{fs.ErrNotExist, fs.ErrPermission, Refusal("Glue: why")}
	for code, want := range map[string]error{
		"EntityNotFoundException": answers[0], "AccessDeniedException": answers[1],
		"InvalidInputException": answers[2], "ValidationException": answers[2],
		"InternalServiceException": nil, "ThrottlingException": nil,
	} {
		whole := scriptedGlue(t, func(glueRequest) (int, string) {
			return http.StatusBadRequest, fmt.Sprintf(`{"__type": "com.amazonaws.glue#%s", "Message": "why"}`, code)
		})
		inBatch := scriptedGlue(t, func(glueRequest) (int, string) {
			return http.StatusOK, fmt.Sprintf(`{"Partitions": [{"Values": ["1", "a"]}], "Errors": [{"ErrorDetail": {"ErrorCode": %q, "ErrorMessage": "why"}}]}`, code)
		})
		failures := []error{whole.Drop(t.Context())}
		if code != "EntityNotFoundException" {
			failures = append(failures, inBatch.Drop(t.Context()))
		}
		for _, err := range failures {
			for _, answer := range answers {
				if err == nil || !strings.Contains(err.Error(), "why") || errors.Is(err, answer) != errors.Is(want, answer) {
					t.Errorf("%s: got %v, want %v", code, err, want)
				}
			}
		}
	}
}
