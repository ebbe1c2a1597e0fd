// Package eventbus publishes the engine's events on EventBridge.
package eventbus

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/howdah/howdah/engine/outbox"
)

// Source is what rules match Howdah's events by. An event's detail-type is its Type.
const Source = "howdah"

// Events is a outbox.Events. It needs PutEvents on the bus.
type Events struct {
	client *eventbridge.Client
	bus    string
}

// New returns a publisher to the bus of that name or ARN.
func New(cfg aws.Config, bus string) *Events {
	return &Events{client: eventbridge.NewFromConfig(cfg), bus: bus}
}

// Publish puts one event. The engine tries again after an error, so a rule may see an event twice.
func (e *Events) Publish(ctx context.Context, event outbox.Event) error {
	entry := types.PutEventsRequestEntry{EventBusName: &e.bus, Source: new(Source), DetailType: &event.Type, Detail: new("{}")}
	if len(event.Detail) > 0 {
		detail, _ := json.Marshal(event.Detail) // Strings always marshal.
		entry.Detail = new(string(detail))
	}
	if !event.Time.IsZero() {
		entry.Time = &event.Time
	}
	out, err := e.client.PutEvents(ctx, &eventbridge.PutEventsInput{Entries: []types.PutEventsRequestEntry{entry}})
	if err != nil {
		return fmt.Errorf("publish %q: %w", event.Type, err)
	}
	// EventBridge reports an entry's failure inside a success.
	for _, result := range out.Entries {
		if result.ErrorCode != nil {
			return fmt.Errorf("publish %q: %s: %s", event.Type, *result.ErrorCode, aws.ToString(result.ErrorMessage))
		}
	}
	return nil
}
