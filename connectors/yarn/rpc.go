package yarn

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	masterProtocol = "org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB"
	// preamble asks for version 9 of Hadoop's IPC, with SASL.
	preamble = "hrpc\x09\x00\xdf"

	saslCall    = -33
	contextCall = -3

	rpcTimeout = 30 * time.Second
)

// remoteError is an exception that the server threw.
type remoteError struct{ class, text string }

func (e *remoteError) Error() string { return e.class + ": " + e.text }

// A connection makes one call at a time. After an error it is of no more use.
type connection struct {
	net.Conn
	clientID [16]byte
	calls    int64
}

func dial(ctx context.Context, address string, token Token) (*connection, error) {
	dialer := net.Dialer{Timeout: 5 * time.Second}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	c := &connection{Conn: conn}
	_, _ = rand.Read(c.clientID[:])
	_, err = io.WriteString(c, preamble)
	if err == nil {
		err = c.authenticate(token)
	}
	if err == nil {
		err = c.send(contextCall, message{}.withText(contextProtocol, masterProtocol))
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *connection) call(method string, request message) (message, error) {
	const protocolVersion = 1
	header := message{}.withText(methodName, method).withText(methodProtocol, masterProtocol).withNumber(methodProtocolVersion, protocolVersion)
	c.calls++
	return c.exchange(c.calls, header, request)
}

// send writes one packet: an RpcRequestHeaderProto, then the parts.
func (c *connection) send(call int64, parts ...message) error {
	const protocolBuffers, finalPacket = 2, 0
	header := message{}.withNumber(requestKind, protocolBuffers).withNumber(requestOperation, finalPacket).
		withSigned(requestCallID, call).withBytes(requestClientID, c.clientID[:])
	packet := protowire.AppendBytes(make([]byte, 4), header)
	for _, part := range parts {
		packet = protowire.AppendBytes(packet, part)
	}
	binary.BigEndian.PutUint32(packet, uint32(len(packet)-4))
	if err := c.SetDeadline(time.Now().Add(rpcTimeout)); err != nil {
		return err
	}
	_, err := c.Write(packet)
	return err
}

// exchange sends a packet and returns what follows the answer's
// RpcResponseHeaderProto.
func (c *connection) exchange(call int64, parts ...message) (message, error) {
	if err := c.send(call, parts...); err != nil {
		return nil, err
	}
	var size uint32
	if err := binary.Read(c, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > maxAnswer {
		return nil, fmt.Errorf("%s does not speak Hadoop's RPC", c.RemoteAddr())
	}
	packet := make([]byte, size)
	if _, err := io.ReadFull(c, packet); err != nil {
		return nil, err
	}
	data, n := protowire.ConsumeBytes(packet)
	if n < 0 {
		return nil, errors.New("an answer has no header")
	}
	if header := message(data); header.number(responseStatus) != responseSuccess {
		return nil, &remoteError{class: string(header.get(responseException)), text: string(header.get(responseMessage))}
	}
	body, n := protowire.ConsumeBytes(packet[n:])
	if n < 0 {
		return nil, errors.New("an answer has no body")
	}
	return body, nil
}
