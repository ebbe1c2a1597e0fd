package cloud

import (
	"errors"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

func rowOf(bytes int, fields ...string) row {
	r := row{"data": &types.AttributeValueMemberB{Value: make([]byte, bytes)}}
	for i := 0; i < len(fields); i += 2 {
		r[fields[i]] = &types.AttributeValueMemberS{Value: fields[i+1]}
	}
	return r
}

func TestUnitsFollowDynamoDBsRules(t *testing.T) {
	a, table := rowOf(0, "pk", "a"), items{}
	for i, step := range []struct {
		input, output any
		err           error
		want          Tally
	}{
		{input: &dynamodb.GetItemInput{Key: a, ConsistentRead: new(true)}, want: Tally{ReadUnits: 1}},
		{input: &dynamodb.PutItemInput{Item: rowOf(5000, "pk", "a", "due_pk", "1", "due_sk", "1", "user_pk", "ann")}, want: Tally{WriteUnits: 5, IndexWriteUnits: 2}},
		{input: &dynamodb.BatchGetItemInput{RequestItems: map[string]types.KeysAndAttributes{"": {Keys: []row{a, rowOf(0, "pk", "b")}, ConsistentRead: new(true)}}}, want: Tally{ReadUnits: 3}},
		{input: &dynamodb.PutItemInput{Item: a}, err: errors.New("conflict"), want: Tally{WriteUnits: 5}},
		{input: &dynamodb.TransactWriteItemsInput{TransactItems: []types.TransactWriteItem{
			{Put: &types.Put{Item: rowOf(10, "pk", "a", "due_pk", "1", "due_sk", "2", "user_pk", "ann")}}, {ConditionCheck: &types.ConditionCheck{Key: rowOf(0, "pk", "b")}},
		}}, want: Tally{WriteUnits: 12, IndexWriteUnits: 2}},
		{input: &dynamodb.QueryInput{IndexName: new("due")}, output: &dynamodb.QueryOutput{Items: []row{a, a, a}}, want: Tally{ReadUnits: 0.5}},
		{input: &dynamodb.DeleteItemInput{Key: a}, want: Tally{WriteUnits: 1, IndexWriteUnits: 2}},
	} {
		if got := table.units(step.input, step.output, step.err); got != step.want {
			t.Errorf("step %d: got %+v, want %+v", i, got, step.want)
		}
	}
}
