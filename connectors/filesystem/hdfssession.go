package filesystem

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/howdah/howdah/connectors/clusters"
)

// session is a client and its connections.
type session struct {
	*hdfs.Client
	pool *hdfsPool
	life context.Context
	end  context.CancelFunc
	// node is the index of the NameNode last dialled.
	node atomic.Int32
	// keepTarget turns the client's renames into ones that do not overwrite.
	keepTarget atomic.Bool
	// kerberos is set once a peer has sent the words with which Hadoop turns away a plain user name.
	kerberos atomic.Bool

	ctx     context.Context // the borrower's
	unwatch func() bool
	expiry  *time.Timer

	mu    sync.Mutex
	conns map[net.Conn]bool
}

func (s *session) connect() (err error) {
	if s.Client != nil {
		return nil
	}
	nodes, active := s.pool.cluster.NameNodes, s.pool.active.Load()
	options := hdfs.ClientOptionsFromConf(hadoopconf.HadoopConf(s.pool.cluster.Hadoop))
	options.Addresses = slices.Concat(nodes[active:], nodes[:active])
	options.User = s.pool.user
	options.DatanodeRecovery = true
	options.DatanodeDialFunc = s.dial
	options.NamenodeDialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		s.node.Store(int32(slices.Index(nodes, address)))
		return s.dial(ctx, network, address)
	}
	s.Client, err = hdfs.NewClient(options)
	return err
}

func (s *session) dial(_ context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(s.life, network, address)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.life.Err(); err != nil {
		conn.Close()
		return nil, err
	}
	s.conns[conn] = true
	return sessionConn{conn, s}, nil
}

// release gives the client back, or drops it if err is a failure to get an
// answer. It returns err as a driver reports it.
func (s *session) release(err error) error {
	cancelled := !s.unwatch()
	err = s.explain(err)
	switch {
	case cancelled || s.life.Err() != nil:
		s.close()
	case err == nil || IsAnswer(err):
		s.pool.active.Store(s.node.Load())
		s.pool.putIdle(s)
	default:
		s.pool.active.Store((s.node.Load() + 1) % int32(len(s.pool.cluster.NameNodes)))
		s.close()
		s.pool.closeIdle() // They would each wait for the same NameNode.
	}
	return err
}

func (s *session) abort() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end()
	for conn := range s.conns {
		conn.Close()
	}
}

func (s *session) close() {
	s.abort()
	if s.Client != nil {
		s.Close()
	}
}

// passing lists the NameNode's exceptions that say "not now".
var passing = []string{
	"SafeModeException", "RetriableException", "StandbyException", "ObserverRetryOnActiveException", "RpcServerException",
	"NotReplicatedYetException", "LeaseExpiredException", "RecoveryInProgressException",
}

// explain puts the library's error in the terms of Files.
func (s *session) explain(err error) error {
	if wrapper, ok := err.(*fs.PathError); ok { //nolint:errorlint // Only the library's own outer layer goes.
		err = wrapper.Err
	}
	remote, ok := errors.AsType[hdfsError](err)
	switch {
	case err == fs.ErrPermission: //nolint:errorlint // The library's bare sentinel, which has lost the NameNode's message.
		return fmt.Errorf("%w for user %s", err, s.pool.user)
	case errors.Is(err, fs.ErrInvalid):
		return refusef("the NameNode finds the request invalid")
	case err == nil || IsAnswer(err):
		return err
	case s.ctx.Err() != nil:
		return s.ctx.Err()
	case !ok && s.kerberos.Load() && strings.Contains(err.Error(), "unexpected sequence number"):
		// That refusal comes under a call id of its own, so the library drops it unread.
		return clusters.NoKerberos(s.pool.cluster.Name)
	case !ok:
		return fmt.Errorf("HDFS at %s: %w", strings.Join(s.pool.cluster.NameNodes, ", "), err)
	}
	exception := remote.Exception()[strings.LastIndexAny(remote.Exception(), ".$")+1:]
	reason, _, _ := strings.Cut(remote.Message(), "\n")
	switch {
	case strings.HasSuffix(exception, "AccessControlException"):
		return fmt.Errorf("%w: %s", fs.ErrPermission, reason)
	case exception == "FileNotFoundException":
		return fs.ErrNotExist
	case slices.Contains(passing, exception), exception == "IOException" && remote.Method() == "addBlock":
		return errors.New(reason)
	}
	return &Refusal{Exception: exception, Reason: reason}
}

type hdfsError interface {
	error
	hdfs.Error
}

// sessionConn fails when its peer is silent, however long the whole transfer is.
type sessionConn struct {
	net.Conn
	session *session
}

func (c sessionConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(ioTimeout)); err != nil {
		return 0, err
	}
	n, err := c.Conn.Read(p)
	if n < 256 && bytes.Contains(p[:n], []byte("SIMPLE authentication is not enabled")) {
		c.session.kerberos.Store(true)
	}
	return n, err
}

// The library's Rename always asks to overwrite, and a look beforehand would
// leave a moment in which another's file is lost. So the flag, which is the last
// field of the rename2 request, is cleared on its way out.
var (
	renameMethod  = protowire.AppendString(protowire.AppendTag(nil, methodNameField, protowire.BytesType), "rename2")
	overwriteFlag = protowire.AppendVarint(protowire.AppendTag(nil, overwriteDestField, protowire.VarintType), protowire.EncodeBool(true))
)

// The numbers of those two fields in Hadoop's .proto files.
const (
	methodNameField    = 1 // RequestHeaderProto
	overwriteDestField = 3 // Rename2RequestProto
)

func (c sessionConn) Write(p []byte) (int, error) {
	if c.session.keepTarget.Load() && bytes.HasSuffix(p, overwriteFlag) && bytes.Contains(p, renameMethod) {
		p = append(slices.Clone(p[:len(p)-1]), 0)
	}
	// Sending also extends the wait of a reader of acknowledgements.
	if err := c.SetDeadline(time.Now().Add(ioTimeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (c sessionConn) Close() error {
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	delete(c.session.conns, c.Conn)
	return c.Conn.Close()
}
