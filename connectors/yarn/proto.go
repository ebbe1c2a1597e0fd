package yarn

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is an encoded protocol buffer. An ApplicationMaster uses so few
// fields that they are read and written by number, with no generated code.
type message []byte

func (m message) withNumber(field protowire.Number, value uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), value)
}

func (m message) withSigned(field protowire.Number, value int64) message {
	return m.withNumber(field, protowire.EncodeZigZag(value))
}

func (m message) withFloat(field protowire.Number, value float32) message {
	return protowire.AppendFixed32(protowire.AppendTag(m, field, protowire.Fixed32Type), math.Float32bits(value))
}

func (m message) withBytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) withText(field protowire.Number, value string) message {
	return m.withBytes(field, []byte(value))
}

// values returns the still encoded values of a field, up to any damage.
func (m message) values(field protowire.Number, kind protowire.Type) (values [][]byte) {
	for len(m) > 0 {
		number, wireType, size := protowire.ConsumeField(m)
		if size < 0 {
			break
		}
		if _, _, tagSize := protowire.ConsumeTag(m); number == field && wireType == kind {
			values = append(values, m[tagSize:size])
		}
		m = m[size:]
	}
	return values
}

// number returns an integer field, or 0.
func (m message) number(field protowire.Number) (value uint64) {
	for _, encoded := range m.values(field, protowire.VarintType) {
		value, _ = protowire.ConsumeVarint(encoded)
	}
	return value
}

// list returns a repeated field of messages, bytes or strings.
func (m message) list(field protowire.Number) (list []message) {
	for _, encoded := range m.values(field, protowire.BytesType) {
		value, _ := protowire.ConsumeBytes(encoded)
		list = append(list, value)
	}
	return list
}

// get returns a field that is a message, bytes or a string, or nil.
func (m message) get(field protowire.Number) message {
	if list := m.list(field); len(list) > 0 {
		return list[len(list)-1]
	}
	return nil
}
