//go:build integration

package moto_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/howdah/howdah/localstack/testbed/moto"
)

func TestTheEnvironmentLeadsToAServerWhereOneRacingPutWins(t *testing.T) {
	moto.Start(t).Setenv(t)
	cfg, err := config.LoadDefaultConfig(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	client := s3.NewFromConfig(cfg)
	if _, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("bucket")}); err != nil {
		t.Fatal(err)
	}
	var wins atomic.Int32
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			put := &s3.PutObjectInput{Bucket: new("bucket"), Key: new("k"), IfNoneMatch: new("*"), Body: strings.NewReader(fmt.Sprint(i))}
			if _, err := client.PutObject(t.Context(), put); err == nil {
				wins.Add(1)
			}
		})
	}
	wg.Wait()
	if wins.Load() != 1 {
		t.Errorf("%d puts won, want 1", wins.Load())
	}
}
