//go:build integration

package filesystem

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/hpdl/paths"
	"github.com/howdah/howdah/localstack/testbed/moto"
)

// relay lets a test see and spoil the SDK's requests.
type relay func(*http.Request) (*http.Response, error)

func (r relay) Do(request *http.Request) (*http.Response, error) { return r(request) }

func TestS3(t *testing.T) {
	t.Parallel()
	server := moto.Start(t)
	client := s3.NewFromConfig(server.Config(), func(o *s3.Options) { o.UsePathStyle = true })
	if _, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("bucket")}); err != nil {
		t.Fatal(err)
	}
	conf := &settings.Settings{Grants: map[string]settings.Grant{"ann": {S3: []string{"s3://bucket/team/", "s3://absent"}}}}
	through := func(t *testing.T, r relay) sandbox {
		config := server.Config()
		config.HTTPClient = r
		s := sandbox{t, NewOnAWS(conf, config, "").As("ann"), "s3a://bucket/team/" + rand.Text()}
		s.write("/")
		return s
	}
	// moto checks a write's condition and writes in two steps, where S3 takes one.
	var oneAtATime sync.Mutex
	fresh := func(t *testing.T) sandbox {
		return through(t, func(r *http.Request) (*http.Response, error) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			return http.DefaultClient.Do(r)
		})
	}
	runContract(t, fresh, contract)

	t.Run("a missing bucket is no absent path", func(t *testing.T) {
		s := fresh(t)
		_, err := Exists(t.Context(), s.files, "s3://absent/x")
		s.refused(err)
	})
	t.Run("old folder markers and keys without a URI are not listed", func(t *testing.T) {
		s := fresh(t)
		s.write("d/f", "d_$folder$")
		_, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new("bucket"), Key: new(folderKey(paths.Parse(s.root).Path) + "/x")})
		s.ok(err)
		s.has("", "d/")
	})
	t.Run("a create whose answer was lost still wins", func(t *testing.T) {
		var lost atomic.Bool
		s := through(t, func(r *http.Request) (*http.Response, error) {
			response, err := http.DefaultClient.Do(r)
			if err == nil && r.Header.Get("If-None-Match") != "" && !lost.Swap(true) {
				response.Body.Close()
				return nil, errors.New("connection reset")
			}
			return response, err
		})
		s.write("claim")
		if !lost.Load() {
			t.Error("no answer was lost")
		}
	})
	t.Run("listings are paged, and flags move last", func(t *testing.T) {
		var last atomic.Value
		s := through(t, func(r *http.Request) (*http.Response, error) {
			if source := r.Header.Get("X-Amz-Copy-Source"); source != "" {
				last.Store(source)
			}
			return http.DefaultClient.Do(r)
		})
		defer func(size int32) { pageSize = size }(pageSize)
		pageSize = 3
		s.write("d/_SUCCESS")
		for i := range 8 {
			s.write(fmt.Sprint("d/part-", i))
		}
		s.ok(s.files.Rename(t.Context(), s.uri("d"), s.uri("e")))
		if got := s.names(s.files.List(t.Context(), s.uri("e"))); len(got) != 9 || !strings.HasSuffix(last.Load().(string), "/_SUCCESS") {
			t.Errorf("moved %q, and last %s", got, last.Load())
		}
		s.ok(s.files.Delete(t.Context(), s.uri("e")))
		s.has("")
	})
	t.Run("a large object is copied in parts", func(t *testing.T) {
		s := fresh(t)
		defer func(size int64) { copyPartSize = size }(copyPartSize)
		copyPartSize = 5 << 20
		large, key := strings.Repeat("0123456789", 600_000), objectKey(paths.Parse(s.root).Path)
		_, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: new("bucket"), Key: new(key + "/a"),
			Body: strings.NewReader(large), ContentType: new("text/csv")})
		s.ok(err)
		s.ok(s.files.Rename(t.Context(), s.uri("a"), s.uri("b")))
		s.is(s.stat("a"), fs.ErrNotExist)
		head, err := client.HeadObject(t.Context(), &s3.HeadObjectInput{Bucket: new("bucket"), Key: new(key + "/b")})
		s.ok(err)
		if s.read("b") != large || aws.ToString(head.ContentType) != "text/csv" || !strings.HasSuffix(*head.ETag, `-2"`) {
			t.Errorf("got type %s, ETag %s", aws.ToString(head.ContentType), *head.ETag)
		}
	})
	t.Run("Glue", func(t *testing.T) { testGlue(t, server.Config()) })
}
