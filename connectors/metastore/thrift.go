package metastore

import (
	"context"
	"errors"
	"fmt"

	"github.com/apache/thrift/lib/go/thrift"
)

// The metastore's few calls need no generated code: a struct goes out as fields
// and comes back as a record, in Thrift's binary protocol.
type (
	// fields are numbered from 1. Each is a string, a bool, an int16, a []string or fields.
	fields []any
	// record holds strings, lists as []any, and records. Other fields are nil.
	record map[int16]any

	// A message only travels one way, so each has half of thrift.TStruct.
	outgoing struct {
		thrift.TStruct
		fields fields
	}
	incoming struct {
		thrift.TStruct
		record *record
	}
)

// as returns the zero T for a value of another type.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

func (o outgoing) Write(ctx context.Context, p thrift.TProtocol) (err error) {
	for i, field := range o.fields {
		begin := func(kind thrift.TType) error { return p.WriteFieldBegin(ctx, "", kind, int16(i+1)) }
		switch value := field.(type) {
		case string:
			err = errors.Join(begin(thrift.STRING), p.WriteString(ctx, value))
		case bool:
			err = errors.Join(begin(thrift.BOOL), p.WriteBool(ctx, value))
		case int16:
			err = errors.Join(begin(thrift.I16), p.WriteI16(ctx, value))
		case fields:
			err = errors.Join(begin(thrift.STRUCT), outgoing{fields: value}.Write(ctx, p))
		case []string:
			err = errors.Join(begin(thrift.LIST), p.WriteListBegin(ctx, thrift.STRING, len(value)))
			for _, item := range value {
				err = errors.Join(err, p.WriteString(ctx, item))
			}
		default:
			err = fmt.Errorf("no Thrift type for %T", field)
		}
		if err != nil {
			return err
		}
	}
	return p.WriteFieldStop(ctx)
}

func (in incoming) Read(ctx context.Context, p thrift.TProtocol) error {
	value, err := readValue(ctx, p, thrift.STRUCT, thrift.DEFAULT_RECURSION_DEPTH)
	*in.record = as[record](value)
	return err
}

func readValue(ctx context.Context, p thrift.TProtocol, kind thrift.TType, depth int) (any, error) {
	switch {
	case depth == 0:
		return nil, errors.New("the answer is nested too deeply")
	case kind == thrift.STRING:
		return p.ReadString(ctx)
	case kind == thrift.LIST:
		var list []any
		itemKind, size, err := p.ReadListBegin(ctx)
		for err == nil && len(list) < size {
			var item any
			item, err = readValue(ctx, p, itemKind, depth-1)
			list = append(list, item)
		}
		return list, err
	case kind == thrift.STRUCT:
		r := record{}
		for {
			_, fieldKind, number, err := p.ReadFieldBegin(ctx)
			if err != nil || fieldKind == thrift.STOP {
				return r, err
			}
			r[number], err = readValue(ctx, p, fieldKind, depth-1)
			if err != nil {
				return nil, err
			}
		}
	}
	return nil, thrift.Skip(ctx, p, kind, depth)
}
