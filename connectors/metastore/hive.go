package metastore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
)

// The numbers of fields in hive_metastore.thrift. A method's arguments are numbered in their order.
const (
	tablePartitionKeys  = 8 // Table
	fieldSchemaName     = 1 // FieldSchema
	getTableResultTable = 1 // GetTableResult
	exceptionMessage    = 1 // every exception

	// replyResult holds what a method returns. Each other field of a reply is an exception.
	replyResult = 0
	// The methods that get and those that drop declare NoSuchObjectException in different places.
	getNoSuchObject  = 2
	dropNoSuchObject = 1
	noSuchObjectNone = -1
)

// hive is a table in a Hive metastore, on a connection of its own.
type hive struct {
	conn            net.Conn
	client          thrift.TClient
	database, table string
}

// DialHive connects, as a user, to the first of a Hive metastore's addresses that answers.
func DialHive(ctx context.Context, addresses []string, user string, uri URI) (Table, error) {
	var failures []error
	for _, address := range addresses {
		h, err := dialHive(ctx, address, user, uri)
		if err == nil {
			return Table{h, uri.Spec}, nil
		}
		failures = append(failures, fmt.Errorf("%s: %w", address, err))
	}
	return Table{}, unanswered(ctx, "the Hive metastore", errors.Join(failures...))
}

func dialHive(ctx context.Context, address, user string, uri URI) (hive, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return hive{}, err
	}
	// Given the connection only as a stream, the library leaves its deadlines to call.
	protocol := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(conn), nil)
	h := hive{conn, thrift.NewTStandardClient(protocol, protocol), uri.Database, uri.Table}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if _, err := h.call(ctx, "set_ugi", noSuchObjectNone, fields{user, []string{}}); err != nil {
		h.close()
		return hive{}, err
	}
	return h, nil
}

func (h hive) close() { h.conn.Close() }

var (
	errUnknownMethod = errors.New("the metastore does not have the call")
	accessDenied     = regexp.MustCompile(`AccessControlException|AuthorizationException|Permission denied|is not writable by`)
)

// call returns a method's result. noSuchObject is the number of that exception among the method's.
func (h hive) call(ctx context.Context, method string, noSuchObject int16, args fields) (any, error) {
	defer context.AfterFunc(ctx, h.close)()
	var reply record
	err := h.conn.SetDeadline(time.Now().Add(hiveTimeout))
	if err == nil {
		_, err = h.client.Call(ctx, method, outgoing{fields: args}, incoming{record: &reply})
	}
	if failure, ok := errors.AsType[thrift.TApplicationException](err); ok && failure.TypeId() == thrift.UNKNOWN_METHOD {
		return nil, fmt.Errorf("%w %s", errUnknownMethod, method)
	} else if err != nil {
		return nil, unanswered(ctx, method, err)
	}
	for number, value := range reply {
		message := as[string](as[record](value)[exceptionMessage])
		switch {
		case number == replyResult:
		case number == noSuchObject:
			return nil, absent(message)
		case accessDenied.MatchString(message):
			return nil, fmt.Errorf("%w: %s", fs.ErrPermission, message)
		default:
			return nil, fmt.Errorf("the Hive metastore failed in %s: %s", method, message)
		}
	}
	return reply[replyResult], nil
}

func (h hive) partitionKeys(ctx context.Context) ([]string, error) {
	table, err := h.call(ctx, "get_table", getNoSuchObject, fields{h.database, h.table})
	if errors.Is(err, errUnknownMethod) { // since Hive 4.0.1
		var result any
		result, err = h.call(ctx, "get_table_req", getNoSuchObject, fields{fields{h.database, h.table}})
		table = as[record](result)[getTableResultTable]
	}
	var keys []string
	for _, column := range as[[]any](as[record](table)[tablePartitionKeys]) {
		keys = append(keys, as[string](as[record](column)[fieldSchemaName]))
	}
	return keys, err
}

func (h hive) partitions(ctx context.Context, _, wanted []string) ([][]string, error) {
	const all = int16(-1)
	names, err := h.call(ctx, "get_partition_names_ps", getNoSuchObject, fields{h.database, h.table, wanted, all})
	var found [][]string
	for _, name := range as[[]any](names) {
		var values []string
		for pair := range strings.SplitSeq(as[string](name), "/") {
			_, escaped, _ := strings.Cut(pair, "=")
			value, err := url.PathUnescape(escaped)
			if err != nil {
				return nil, fmt.Errorf("the Hive metastore named a partition %q: %w", name, err)
			}
			values = append(values, value)
		}
		found = append(found, values)
	}
	return found, err
}

// deleteData is as in Oozie. The metastore leaves the data of an external table anyway.
const deleteData = true

func (h hive) dropPartitions(ctx context.Context, partitions [][]string) error {
	for _, values := range partitions {
		if _, err := h.call(ctx, "drop_partition", dropNoSuchObject, fields{h.database, h.table, values, deleteData}); unlessAbsent(err) != nil {
			return err
		}
	}
	return nil
}

func (h hive) dropTable(ctx context.Context) error {
	_, err := h.call(ctx, "drop_table", dropNoSuchObject, fields{h.database, h.table, deleteData})
	return err
}
