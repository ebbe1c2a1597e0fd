package main

import (
	"fmt"
	"strings"

	"github.com/howdah/howdah/localstack/testbed/cloud"
)

// A bill counts what AWS charges for.
type bill [billedThings]float64

const (
	transitions = iota
	invocations
	writeUnits
	readUnits
	queueRequests
	objectReads
	objectWrites
	events
	apiRequests
	secretReads
	// These two are free, but have quotas.
	taskAnswers
	executionLooks
	// lambdaSeconds is not counted but estimated, from the two constants below.
	lambdaSeconds
	billedThings
)

// No time on AWS can be measured here, so a function is taken to run for
// secondsPerCall, and as long again for each call that it makes.
const (
	secondsPerCall = 0.015
	lambdaGB       = 0.5
)

// prices is dollars for a million in us-east-1, with no free tier.
var prices = [billedThings]struct {
	name    string
	million float64
}{
	transitions: {"State transitions", 25},
	// The request, and the 400 bytes that Lambda logs of it at $0.50 a GB.
	invocations:    {"Lambda invocations", 0.20 + 0.20},
	writeUnits:     {"DynamoDB write units, with indexes", 0.625},
	readUnits:      {"DynamoDB read units", 0.125},
	queueRequests:  {"SQS requests", 0.40},
	objectReads:    {"S3 reads", 0.40},
	objectWrites:   {"S3 writes and listings", 5},
	events:         {"EventBridge events", 1},
	apiRequests:    {"API Gateway requests", 3.50},
	secretReads:    {"Secrets Manager requests", 5},
	taskAnswers:    {"SendTaskSuccess and SendTaskFailure, free", 0},
	executionLooks: {"DescribeExecution, free", 0},
	lambdaSeconds:  {"Lambda seconds, estimated", 13.3334 * lambdaGB},
}

func billOf(usage cloud.Usage) (b bill) {
	b[transitions] = float64(usage.Transitions)
	for call, tally := range usage.Calls {
		count := float64(tally.Count)
		b[lambdaSeconds] += count * secondsPerCall
		switch call.Service {
		case "Lambda":
			b[invocations] += count
			if call.Function == "api" {
				b[apiRequests] += count
			}
		case "DynamoDB":
			b[writeUnits] += tally.WriteUnits + tally.IndexWriteUnits
			b[readUnits] += tally.ReadUnits
		case "SQS":
			// Lambda receives and deletes each message, at worst one at a time.
			b[queueRequests] += 3 * count
		case "S3":
			if strings.HasPrefix(call.Operation, "Get") || strings.HasPrefix(call.Operation, "Head") {
				b[objectReads] += count
			} else {
				b[objectWrites] += count
			}
		case "EventBridge":
			b[events] += float64(tally.Events)
		case "Secrets Manager":
			b[secretReads] += count
		case "SFN":
			if strings.HasPrefix(call.Operation, "SendTask") {
				b[taskAnswers] += count
			} else if call.Operation == "DescribeExecution" {
				b[executionLooks] += count
			}
		default:
			check(fmt.Errorf("there is no price for %v", call))
		}
	}
	return b
}

// plus adds so many times another bill.
func (b bill) plus(factor float64, other bill) bill {
	for i := range b {
		b[i] += factor * other[i]
	}
	return b
}

func (b bill) times(factor float64) bill { return bill{}.plus(factor, b) }

func (b bill) dollars() (total float64) {
	for i, count := range b {
		total += count * prices[i].million / 1e6
	}
	return total
}

func dollars(amount float64) string { return "$" + digits(amount) }
