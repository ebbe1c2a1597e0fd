//go:build integration

package fsaction

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/localstack/testbed/hadoop"
	"github.com/howdah/howdah/localstack/testbed/moto"
)

func TestHDFS(t *testing.T) {
	t.Parallel()
	cluster := hadoop.Shared(t)
	conf := cluster.Settings()
	table := filesystem.New(&settings.Settings{Set: clusters.Set{Clusters: map[string]clusters.Cluster{"test": conf}}})
	t.Cleanup(func() { table.Close() })
	fresh := func(t testing.TB) site {
		s := site{t, table.As("ann"), cluster.NameNode + "/tmp/fs-" + strings.ToLower(rand.Text())}
		s.fill("/")
		t.Cleanup(func() { s.ok(s.files.Delete(context.Background(), s.root)) })
		return s
	}
	testScenarios(t, fresh)
	testModes(t, fresh)
	testRecovery(t, fresh)

	s := fresh(t)
	s.fill("f")
	if got := s.run(s.attempt(`<chgrp path="ROOT/f" group="wheel"/>`)); got != "FS014" {
		t.Errorf("chgrp to another's group: got %q", got)
	}
	conf.Hadoop = map[string]string{clusters.UmaskProperty: "077"}
	strict := filesystem.New(&settings.Settings{Set: clusters.Set{Clusters: map[string]clusters.Cluster{"test": conf}}})
	defer strict.Close()
	a := s.attempt(`<mkdir path="ROOT/d"/>`)
	a.Files = strict.As("ann")
	s.run(a)
	if info, err := s.files.Stat(t.Context(), s.root+"/d"); info.Mode != 0o700 {
		t.Errorf("under the cluster's umask: got %v, %v", info.Mode, err)
	}
}

// outage fails all requests while down is set.
type outage struct {
	down      atomic.Bool
	afterCopy string
}

func (o *outage) Do(r *http.Request) (*http.Response, error) {
	if o.down.Load() {
		return nil, errCrash
	}
	if strings.HasSuffix(r.Header.Get("X-Amz-Copy-Source"), o.afterCopy) {
		defer o.down.Store(true)
	}
	return http.DefaultClient.Do(r)
}

func TestS3(t *testing.T) {
	t.Parallel()
	config := moto.Start(t).Config()
	client := s3.NewFromConfig(config, func(o *s3.Options) { o.UsePathStyle = true })
	if _, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("bucket")}); err != nil {
		t.Fatal(err)
	}
	conf := &settings.Settings{Grants: map[string]settings.Grant{"ann": {S3: []string{"s3://bucket"}}}}
	files := filesystem.NewOnAWS(conf, config, "").As("ann")
	fresh := func(t testing.TB) site {
		s := site{t, files, "s3a://bucket/" + strings.ToLower(rand.Text())}
		s.fill("/")
		return s
	}
	testScenarios(t, fresh)
	testRecovery(t, fresh)

	// The target of a half-moved folder exists, yet the rest must not go inside it.
	s := fresh(t)
	s.fill("d/a d/b d/_SUCCESS")
	a := s.attempt(move("d", "e"))
	config.HTTPClient, config.RetryMaxAttempts = &outage{afterCopy: "/d/a"}, 1
	a.Files = filesystem.NewOnAWS(conf, config, "").As("ann")
	if _, err := Type.New(nil).Start(t.Context(), a); err == nil || !strings.Contains(s.tree(), "e/a") {
		t.Fatalf("the move did not break off: %v, %s", err, s.tree())
	}
	a.Files, a.Recovering = files, true
	if got := s.run(a) + s.tree(); got != "e/_SUCCESS e/a e/b" {
		t.Error(got)
	}
}
