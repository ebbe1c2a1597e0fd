package cloud

import (
	"cmp"
	"net/url"
	"path"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/howdah/howdah/localstack/testbed/moto"
)

// Permission is one question that IAM would be asked about a call, by the rules of
// AWS's Service Authorization Reference. A service that is not known here gives an Action that no policy has.
type Permission struct {
	Call
	// Resource is an ARN, or "*" for an action that has no resource.
	Action, Resource string
	// Key and Value are a condition key that comes with the request, if one matters.
	Key, Value string
}

// ARN is the ARN of a resource in the emulated account.
func ARN(service, resource string) string {
	return "arn:aws:" + service + ":" + moto.Region + ":" + moto.Account + ":" + resource
}

// SecretSuffix stands for the six random characters that end a secret's ARN.
const SecretSuffix = "-a1B2c3"

func permissions(call Call, input any) []Permission {
	field := func(name string) string { return textField(input, name) }
	need := func(service string, resources ...string) (all []Permission) {
		for _, resource := range resources {
			all = append(all, Permission{Action: service + ":" + call.Operation, Resource: resource})
		}
		return all
	}
	switch call.Service {
	case "DynamoDB":
		return tablePermissions(call.Operation, input)
	case "S3":
		return bucketPermissions(call.Operation, input)
	case "SFN":
		if call.Operation == "CreateStateMachine" {
			return append(need("states", ARN("states", "stateMachine:"+field("Name"))),
				Permission{Action: "iam:PassRole", Resource: field("RoleArn"), Key: "iam:PassedToService", Value: "states.amazonaws.com"})
		}
		return need("states", cmp.Or(field("StateMachineArn"), field("ExecutionArn"), "*"))
	case "SQS":
		return need("sqs", ARN("sqs", path.Base(field("QueueUrl"))))
	case "Secrets Manager":
		return need("secretsmanager", ARN("secretsmanager", "secret:"+field("SecretId")+SecretSuffix))
	case "EMR":
		if id := field("ClusterId"); id != "" {
			return need("elasticmapreduce", ARN("elasticmapreduce", "cluster/"+id))
		}
		return need("elasticmapreduce", "*")
	case "Glue":
		database := field("DatabaseName")
		return need("glue", ARN("glue", "catalog"), ARN("glue", "database/"+database), ARN("glue", "table/"+database+"/"+field("TableName")+field("Name")))
	}
	if in, ok := input.(*eventbridge.PutEventsInput); ok {
		var all []Permission
		for _, entry := range in.Entries {
			all = append(all, Permission{Action: "events:PutEvents", Resource: ARN("events", "event-bus/"+*entry.EventBusName), Key: "events:source", Value: *entry.Source})
		}
		return all
	}
	return need("unknown", "*")
}

// tablePermissions knows that a transaction has no action of its own: each of its steps is authorized.
func tablePermissions(operation string, input any) (all []Permission) {
	need := func(operation string, input any) {
		resource := ARN("dynamodb", "table/"+textField(input, "TableName"))
		if index := textField(input, "IndexName"); index != "" {
			resource += "/index/" + index
		}
		all = append(all, Permission{Action: "dynamodb:" + operation, Resource: resource})
	}
	switch in := input.(type) {
	case *dynamodb.BatchGetItemInput:
		for table := range in.RequestItems {
			need(operation, &dynamodb.GetItemInput{TableName: &table})
		}
	case *dynamodb.TransactWriteItemsInput:
		for _, step := range in.TransactItems {
			switch {
			case step.Put != nil:
				need("PutItem", step.Put)
			case step.Delete != nil:
				need("DeleteItem", step.Delete)
			case step.Update != nil:
				need("UpdateItem", step.Update)
			default:
				need("ConditionCheckItem", step.ConditionCheck)
			}
		}
	default:
		need(operation, input)
	}
	return all
}

// s3Actions lists the operations whose action has another name.
var s3Actions = map[string]string{
	"HeadBucket": "ListBucket", "ListObjectsV2": "ListBucket", "HeadObject": "GetObject", "CopyObject": "PutObject",
	"CreateMultipartUpload": "PutObject", "UploadPart": "PutObject", "UploadPartCopy": "PutObject", "CompleteMultipartUpload": "PutObject",
}

func bucketPermissions(operation string, input any) (all []Permission) {
	need := func(action, resource string) {
		all = append(all, Permission{Action: "s3:" + action, Resource: "arn:aws:s3:::" + resource})
	}
	bucket, key := textField(input, "Bucket"), textField(input, "Key")
	action := cmp.Or(s3Actions[operation], operation)
	in, isBatch := input.(*s3.DeleteObjectsInput)
	switch {
	case isBatch:
		for _, object := range in.Delete.Objects {
			need("DeleteObject", bucket+"/"+*object.Key)
		}
	case key == "":
		need(action, bucket)
	default:
		need(action, bucket+"/"+key)
	}
	if action == "GetObject" {
		need("ListBucket", bucket) // Without it, an absent object is forbidden.
	}
	if source, _ := url.PathUnescape(textField(input, "CopySource")); source != "" {
		need("GetObject", source)
		if operation == "CopyObject" { // Tags are copied too.
			need("GetObjectTagging", source)
			need("PutObjectTagging", bucket+"/"+key)
		}
	}
	return all
}

// textField returns a field of an SDK's input, or "" if it has none of that name.
func textField(input any, name string) string {
	if field := reflect.ValueOf(input).Elem().FieldByName(name); field.IsValid() && !field.IsNil() {
		return field.Elem().String()
	}
	return ""
}
