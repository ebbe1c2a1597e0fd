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

// Events is an outbox.Events. It needs PutEvents on the bus.
type Events struct {
	client *eventbridge.Client
	bus    string
}

// New returns a publisher to the bus of that name or ARN.
func New(cfg aws.Config, bus string) *Events {
	return &Events{client: eventbridge.NewFromConfig(cfg), bus: bus}
}

// Publish puts the events in one call. The engine tries again after an error, so a rule may see an event twice.
func (e *Events) Publish(ctx context.Context, events ...outbox.Event) error {
	var entries []types.PutEventsRequestEntry
	for _, event := range events {
		detail, _ := json.Marshal(event.Detail) // Strings and numbers always marshal.
		entry := types.PutEventsRequestEntry{EventBusName: &e.bus, Source: new(Source), DetailType: new(string(event.Type)), Detail: new(string(detail))}
		if !event.Time.IsZero() {
			entry.Time = &event.Time
		}
		entries = append(entries, entry)
	}
	out, err := e.client.PutEvents(ctx, &eventbridge.PutEventsInput{Entries: entries})
	if err != nil {
		return fmt.Errorf("publish events: %w", err)
	}
	// EventBridge reports an entry's failure inside a success.
	for _, result := range out.Entries {
		if result.ErrorCode != nil {
			return fmt.Errorf("publish events: %s: %s", *result.ErrorCode, aws.ToString(result.ErrorMessage))
		}
	}
	return nil
}
