package cloud

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/localstack/testbed/await"
)

// Client is a test's user of a deployment, on any emulator. A failure ends the test.
type Client struct {
	testing.TB
	URL, Token string
	AWS        aws.Config
	// ResourceManager is the web URL of the cluster that the jobs run on, if there is one.
	ResourceManager string
	// MaxIdle replaces await.Limit on an emulator that leaves more to the sweeps.
	MaxIdle time.Duration
}

// Client is the administrator.
func (c *Cloud) Client(t testing.TB) Client {
	return Client{TB: t, URL: c.URL, Token: c.Token, AWS: c.Moto.Config()}
}

// Must ends the test at an error.
func (c Client) Must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// Call makes a request that must succeed, and decodes its answer into result unless that is nil.
func (c Client) Call(method, path, body string, result any) {
	c.Helper()
	request, err := http.NewRequestWithContext(c.Context(), method, c.URL+path, strings.NewReader(body))
	c.Must(err)
	request.Header.Set("Authorization", "Bearer "+c.Token)
	request.Header.Set("Content-Type", "application/xml")
	response, err := http.DefaultClient.Do(request)
	c.Must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		c.Fatalf("%s %s: %s %s, %v", method, path, response.Status, text, err)
	}
	if result != nil {
		c.Must(json.Unmarshal(text, result))
	}
}

// Put writes the object at an s3:// URI, and makes its bucket if need be.
func (c Client) Put(uri, content string) {
	c.Helper()
	bucket, key, _ := strings.Cut(strings.TrimPrefix(uri, "s3://"), "/")
	client := s3.NewFromConfig(c.AWS)
	_, err := client.HeadBucket(c.Context(), &s3.HeadBucketInput{Bucket: &bucket})
	if _, absent := errors.AsType[*types.NotFound](err); absent {
		_, err = client.CreateBucket(c.Context(), &s3.CreateBucketInput{Bucket: &bucket})
		c.Must(err)
		_, err = client.PutBucketNotificationConfiguration(c.Context(), &s3.PutBucketNotificationConfigurationInput{
			Bucket: &bucket, NotificationConfiguration: &types.NotificationConfiguration{EventBridgeConfiguration: &types.EventBridgeConfiguration{}},
		})
	}
	c.Must(err)
	_, err = client.PutObject(c.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(content)})
	c.Must(err)
}

// Run starts a job, and returns its id.
func (c Client) Run(conf props.Map) string {
	c.Helper()
	var made struct{ ID string }
	c.Call(http.MethodPost, "/v2/jobs?action=start", conf.XML(), &made)
	return made.ID
}

// Await waits until a job or an action has a status.
func (c Client) Await(id, status string) {
	c.Helper()
	owner, _, isAction := strings.Cut(id, "@")
	c.Until(id+" to be "+status, func() bool {
		var job struct {
			Status  string
			Actions []struct{ ID, Status, ErrorMessage string }
		}
		c.Call(http.MethodGet, "/v2/job/"+owner+"?len=1000", "", &job)
		reached := !isAction && job.Status == status
		for _, action := range job.Actions {
			reached = reached || action.ID == id && action.Status == status
		}
		if !reached && job.Status != "RUNNING" && job.Status != "PREP" {
			c.Fatalf("%s will not be %s: %+v", id, status, job)
		}
		return reached
	})
}

// Until waits for something, for as long as the jobs make progress.
func (c Client) Until(what string, done func() bool) {
	c.Helper()
	await.UntilIdleFor(c, cmp.Or(c.MaxIdle, await.Limit), what, done, func() string {
		state := await.Jobs(c.URL, c.Token)
		if c.ResourceManager != "" {
			state += await.YARN(c.ResourceManager)
		}
		return state
	})
}
