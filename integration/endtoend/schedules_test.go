//go:build integration

package endtoend

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/howdah/howdah/api/wire"
	"github.com/howdah/howdah/connectors/mail"
	"github.com/howdah/howdah/connectors/mail/mailtest"
	"github.com/howdah/howdah/engine"
	"github.com/howdah/howdah/hpdl/calendar"
	wt "github.com/howdah/howdah/hpdl/workflowdef/workflowtest"
	"github.com/howdah/howdah/localstack/testbed/cloud"
)

// everyMinute writes a coordinator whose runs each make a folder, and returns its job.properties line.
// parts go before its action, and sla within it.
func (d *deployment) everyMinute(start time.Time, runs int, parts, sla string) string {
	d.write("wf/workflow.xml", wt.App(wt.Action("a", `<fs><mkdir path="${root}/runs/${wf:id()}"/></fs>`, "end", "fail")))
	return "oozie.coord.application.path=file://" + d.write("coordinator.xml", fmt.Sprintf(
		`<coordinator-app xmlns="uri:oozie:coordinator:0.5" name="minutely" frequency="1" timezone="UTC" start="%s" end="%s">
		%s<action><workflow><app-path>${root}/wf</app-path></workflow>%s</action></coordinator-app>`,
		calendar.Format(start, time.UTC), calendar.Format(start.Add(time.Duration(runs)*time.Minute), time.UTC), parts, sla))
}

func TestEachNominalTimeRunsOnceThoughEventsAreRepeatedAndLost(t *testing.T) {
	t.Parallel()
	var events atomic.Int64
	d, _ := onMoto(t, nil, cloud.Options{Tick: 3 * time.Second, Copies: func([]byte) int {
		if events.Add(1)%3 == 0 {
			return 0
		}
		return 2
	}})
	// The last nominal time is still to come.
	const runs = 8
	start := time.Now().Add(15 * time.Second).Truncate(time.Minute).Add(-(runs - 2) * time.Minute)
	id := d.run(d.everyMinute(start, runs, "<controls><concurrency>3</concurrency></controls>", ""))
	d.awaitStatus(id, "SUCCEEDED")

	actions := info[wire.Coordinator](d, id).Actions
	var listed wire.Jobs
	d.json(&listed, "jobs")
	if len(actions) != runs || listed.Total != runs {
		t.Fatalf("%d actions and %d workflows, want %d of each", len(actions), listed.Total, runs)
	}
	for i, a := range actions {
		nominal := start.Add(time.Duration(i) * time.Minute)
		workflow := info[wire.Workflow](d, string(a.ExternalID))
		if !a.Nominal.Equal(nominal) || string(workflow.Parent) != a.ID || workflow.Status != "SUCCEEDED" || workflow.Started.Before(nominal) {
			t.Errorf("the action for %s is %+v, and its workflow %+v", nominal, a, workflow)
		}
	}
}

func TestAnS3EventStartsAWaitingAction(t *testing.T) {
	t.Parallel()
	config := map[string]any{"grants": map[string]any{osUser(t): map[string]any{"s3": []string{"s3://landing/"}}}}
	// With no tick and no polling, only the event can start the run.
	d, c := onMoto(t, config, cloud.Options{Tick: -1, Adjust: func(p *engine.Ports) { p.InputPoll = time.Hour }})
	client, bucket := s3.NewFromConfig(c.Moto.Config(), func(o *s3.Options) { o.UsePathStyle = true }), new("landing")
	_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: bucket})
	must(t, err)
	_, err = client.PutBucketNotificationConfiguration(t.Context(), &s3.PutBucketNotificationConfigurationInput{
		Bucket: bucket, NotificationConfiguration: &types.NotificationConfiguration{EventBridgeConfiguration: &types.EventBridgeConfiguration{}},
	})
	must(t, err)

	id := d.run(d.everyMinute(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), 1,
		`<datasets><dataset name="d" frequency="1" initial-instance="2024-01-01T00:00Z" timezone="UTC"><uri-template>s3a://landing/day=${DAY}</uri-template></dataset></datasets>
		<input-events><data-in name="in" dataset="d"><instance>${coord:current(0)}</instance></data-in></input-events>`, ""))
	d.await("the action to wait", func() bool {
		actions := info[wire.Coordinator](d, id).Actions
		return len(actions) == 1 && actions[0].Status == "WAITING"
	})
	_, err = client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: bucket, Key: new("day=01/_SUCCESS"), Body: bytes.NewReader(nil)})
	must(t, err)
	d.awaitStatus(id, "SUCCEEDED")
}

func TestAMissedSLAIsMailedThoughNothingHasStarted(t *testing.T) {
	server := mailtest.Start(t, mail.Server{})
	onBothRuntimes(t, map[string]any{"smtp": map[string]any{"host": server.Settings.Host, "port": server.Settings.Port}}, func(d *deployment) {
		start := time.Now().Truncate(time.Minute)
		id := d.run(d.everyMinute(start, 1,
			`<datasets><dataset name="d" frequency="1" initial-instance="2024-01-01T00:00Z" timezone="UTC"><uri-template>${root}/never</uri-template></dataset></datasets>
			<input-events><data-in name="in" dataset="d"><instance>${coord:current(0)}</instance></data-in></input-events>`,
			fmt.Sprintf(`<sla:info xmlns:sla="uri:oozie:sla:0.2"><sla:nominal-time>${coord:nominalTime()}</sla:nominal-time><sla:should-end>%f</sla:should-end>
			<sla:alert-contact>oncall@example.com</sla:alert-contact></sla:info>`, time.Since(start).Minutes()+0.05)))
		d.await("the mail", func() bool {
			return slices.ContainsFunc(server.Mails(), func(mail mailtest.Mail) bool {
				return strings.Contains(strings.ReplaceAll(mail.Data, "\r\n ", " "), "OOZIE - SLA END_MISS (AppName=minutely, JobID="+id+"@1)")
			})
		})
		mustMention(d.t, d.howdah("sla", "-summary", "-filter", "parent_id="+id), id+"@1", "MISS")
	})
}
