package cloud

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// The bytes that one of DynamoDB's request units covers.
const (
	readUnit  = 4096
	writeUnit = 1024
)

type row = map[string]types.AttributeValue

// items shadows the table, since a write's price depends on the item that it
// replaces. moto's own ConsumedCapacity is a constant.
type items map[[2]string]item

type item struct {
	size int
	// places holds the item's key in each index that it is in.
	places map[string][2]string
}

// units is what a call costs if it is DynamoDB's. A write that fails its condition is billed too.
func (table items) units(input, output any, err error) (t Tally) {
	read := func(consistent *bool, bytes int) {
		if units := blocks(bytes, readUnit); aws.ToBool(consistent) {
			t.ReadUnits += units
		} else {
			t.ReadUnits += units / 2
		}
	}
	write := func(factor float64, key, put row) {
		units, indexUnits := table.write(key, put, err == nil)
		t.WriteUnits, t.IndexWriteUnits = t.WriteUnits+factor*units, t.IndexWriteUnits+indexUnits
	}
	switch in := input.(type) {
	case *dynamodb.GetItemInput:
		read(in.ConsistentRead, table[keyOf(in.Key, "")].size)
	case *dynamodb.BatchGetItemInput:
		for _, request := range in.RequestItems {
			for _, key := range request.Keys {
				read(request.ConsistentRead, table[keyOf(key, "")].size)
			}
		}
	case *dynamodb.QueryInput:
		if out, ok := output.(*dynamodb.QueryOutput); ok && out != nil {
			read(in.ConsistentRead, sizeOf(out.Items...))
		}
	case *dynamodb.PutItemInput:
		write(1, in.Item, in.Item)
	case *dynamodb.DeleteItemInput:
		write(1, in.Key, nil)
	case *dynamodb.TransactWriteItemsInput:
		for _, step := range in.TransactItems {
			switch {
			case step.Put != nil:
				write(2, step.Put.Item, step.Put.Item)
			case step.Delete != nil:
				write(2, step.Delete.Key, nil)
			case step.ConditionCheck != nil:
				t.WriteUnits += 2 * blocks(table[keyOf(step.ConditionCheck.Key, "")].size, writeUnit)
			}
		}
	}
	return t
}

// write prices a put, or with none a delete. An index holds only keys, so it
// takes one unit to enter or to leave it, two to move in it, and none to stay.
func (table items) write(key, put row, applied bool) (units, indexUnits float64) {
	before, after := table[keyOf(key, "")], item{size: sizeOf(put), places: map[string][2]string{}}
	units = blocks(max(before.size, after.size), writeUnit)
	if !applied {
		return units, 0
	}
	for name := range put {
		if index, ok := strings.CutSuffix(name, "_pk"); ok {
			after.places[index] = keyOf(put, index+"_")
		}
	}
	for _, pair := range [][2]item{{before, after}, {after, before}} {
		for index, place := range pair[0].places {
			if pair[1].places[index] != place {
				indexUnits++
			}
		}
	}
	table[keyOf(key, "")] = after
	if put == nil {
		delete(table, keyOf(key, ""))
	}
	return units, indexUnits
}

func blocks(bytes, unit int) float64 { return float64(max((bytes+unit-1)/unit, 1)) }

func keyOf(r row, prefix string) (key [2]string) {
	for i, name := range []string{"pk", "sk"} {
		if text, ok := r[prefix+name].(*types.AttributeValueMemberS); ok {
			key[i] = text.Value
		}
	}
	return key
}

func sizeOf(rows ...row) (bytes int) {
	for _, r := range rows {
		for name, value := range r {
			switch bytes += len(name); value := value.(type) {
			case *types.AttributeValueMemberS:
				bytes += len(value.Value)
			case *types.AttributeValueMemberB:
				bytes += len(value.Value)
			case *types.AttributeValueMemberN:
				bytes += (len(value.Value)+1)/2 + 1
			}
		}
	}
	return bytes
}
