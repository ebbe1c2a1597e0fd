package moto

import (
	"context"
	"encoding/json"
	"log/slog"
	"slices"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	eventtypes "github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
)

// Queue makes an SQS queue, and invokes handler with batches of its messages, as an event
// source mapping that reports batch item failures does. It returns the queue's URL.
func (s *Server) Queue(ctx context.Context, name string, handler lambda.Handler) (string, error) {
	return s.queue(ctx, name, func(batch []events.SQSMessage) []events.SQSMessage {
		payload, _ := json.Marshal(events.SQSEvent{Records: batch})
		result, err := handler.Invoke(s.life, payload)
		var response events.SQSEventResponse
		if err != nil || json.Unmarshal(result, &response) != nil {
			return nil
		}
		return slices.DeleteFunc(batch, func(m events.SQSMessage) bool {
			return slices.Contains(response.BatchItemFailures, events.SQSBatchItemFailure{ItemIdentifier: m.MessageId})
		})
	})
}

// Rule makes an EventBridge rule on the default bus, and invokes handler with each
// event that matches the pattern. The events go by way of a queue, which is a target that moto knows.
func (s *Server) Rule(ctx context.Context, name, pattern string, handler lambda.Handler) error {
	_, err := s.queue(ctx, name, func(batch []events.SQSMessage) []events.SQSMessage {
		return slices.DeleteFunc(batch, func(m events.SQSMessage) bool {
			_, err := handler.Invoke(s.life, []byte(m.Body))
			return err != nil
		})
	})
	if err != nil {
		return err
	}
	client := eventbridge.NewFromConfig(s.Config())
	if _, err := client.PutRule(ctx, &eventbridge.PutRuleInput{Name: &name, EventPattern: &pattern}); err != nil {
		return err
	}
	_, err = client.PutTargets(ctx, &eventbridge.PutTargetsInput{Rule: &name, Targets: []eventtypes.Target{{Id: &name, Arn: new(queueARN(name))}}})
	return err
}

func queueARN(name string) string { return "arn:aws:sqs:" + Region + ":" + Account + ":" + name }

// queue makes a queue and polls it. Consume may run several times at once, and returns the messages to delete.
func (s *Server) queue(ctx context.Context, name string, consume func([]events.SQSMessage) []events.SQSMessage) (string, error) {
	client := sqs.NewFromConfig(s.Config())
	made, err := client.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: &name})
	if err != nil {
		return "", err
	}
	report := func(err error) {
		if err != nil && s.life.Err() == nil {
			slog.Error("moto's queue failed", "queue", name, "error", err)
		}
	}
	s.triggers.Go(func() {
		for {
			out, err := client.ReceiveMessage(s.life, &sqs.ReceiveMessageInput{QueueUrl: made.QueueUrl, MaxNumberOfMessages: 10, WaitTimeSeconds: 20})
			report(err)
			if err != nil {
				return
			}
			if len(out.Messages) > 0 {
				s.triggers.Go(func() { report(deleteAll(s.life, client, made.QueueUrl, consume(records(name, out.Messages)))) })
			}
		}
	})
	return *made.QueueUrl, nil
}

func records(queue string, messages []types.Message) []events.SQSMessage {
	batch := make([]events.SQSMessage, len(messages))
	for i, m := range messages {
		batch[i] = events.SQSMessage{
			MessageId: *m.MessageId, ReceiptHandle: *m.ReceiptHandle, Body: *m.Body, Md5OfBody: *m.MD5OfBody,
			EventSource: "aws:sqs", EventSourceARN: queueARN(queue), AWSRegion: Region,
		}
	}
	return batch
}

func deleteAll(ctx context.Context, client *sqs.Client, url *string, done []events.SQSMessage) error {
	if len(done) == 0 {
		return nil
	}
	input := &sqs.DeleteMessageBatchInput{QueueUrl: url}
	for _, m := range done {
		input.Entries = append(input.Entries, types.DeleteMessageBatchRequestEntry{Id: &m.MessageId, ReceiptHandle: &m.ReceiptHandle})
	}
	_, err := client.DeleteMessageBatch(ctx, input)
	return err
}
