package doctor_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/howdah/howdah/engine/doctor"
	"github.com/howdah/howdah/engine/job"
	"github.com/howdah/howdah/engine/settings"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/localstack/embedded"
)

func newDoctor(t *testing.T, yaml string) doctor.Doctor {
	s, err := settings.Parse("howdah.yaml", []byte(yaml), nil)
	if err != nil {
		t.Fatal(err)
	}
	r, err := embedded.Open(t.TempDir(), s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return doctor.Doctor{Platform: r.Platform, Workflows: r.Workflows, User: "ann"}
}

func expect(t *testing.T, checks []doctor.Check, wanted ...string) {
	t.Helper()
	for i, check := range checks {
		got := fmt.Sprintf("%s %s: %s Fix: %s", check.Status, check.Name, check.Detail, check.Fix)
		if len(checks) != len(wanted) {
			t.Errorf("want %d checks, got %s", len(wanted), got)
			continue
		}
		for part := range strings.SplitSeq(wanted[i], "…") {
			if !strings.Contains(got, part) {
				t.Errorf("got %s\nwant %s", got, wanted[i])
			}
		}
	}
}

// nameNode answers each connection's first bytes, and then hangs up.
func nameNode(t *testing.T, answer []byte) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = conn.Write(answer)
			_ = conn.(*net.TCPConn).CloseWrite()
			_, _ = io.Copy(io.Discard, conn)
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func manager(t *testing.T, serve http.HandlerFunc) string {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	return server.URL
}

func TestEachFailureHasItsFix(t *testing.T) {
	d := newDoctor(t, fmt.Sprintf(`{launcher_dir: %q, clusters: {main: {name_nodes: [%q], resource_managers: [%q]}}}`, t.TempDir(), nameNode(t, nil),
		manager(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"clusterMetrics": {"activeNodes": 0}}`) })))
	expect(t, d.Examine(t.Context(), true), "ok store", "ok scheduling", "ok main: addresses", "failed main: HDFS…port 8020",
		"failed main: YARN…no active node", "warning main: history server…`history_server`", "failed main: launchers…make build")
}

func TestAKerberizedClusterIsRecognized(t *testing.T) {
	// An RpcResponseHeaderProto, as Hadoop's server sends it: FATAL, under the call id -1.
	header := protowire.AppendVarint([]byte{1 << 3}, 1<<32-1)
	header = protowire.AppendString(append(header, 2<<3, 2, 4<<3|2), "org.apache.hadoop.security.AccessControlException")
	header = protowire.AppendString(append(header, 5<<3|2), "SIMPLE authentication is not enabled.  Available:[TOKEN, KERBEROS]")
	packet := protowire.AppendBytes(nil, header)
	d := newDoctor(t, fmt.Sprintf(`clusters: {main: {name_nodes: [%q], resource_managers: [%q]}}`,
		nameNode(t, append(binary.BigEndian.AppendUint32(nil, uint32(len(packet))), packet...)),
		manager(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("WWW-Authenticate", "Negotiate")
			w.WriteHeader(http.StatusUnauthorized)
		})))
	expect(t, d.Examine(t.Context(), true)[3:5], "failed main: HDFS…uses Kerberos…without Kerberos", "failed main: YARN…uses Kerberos…without Kerberos")
}

func TestARecordThatIsLongOverdueIsAFailure(t *testing.T) {
	d := newDoctor(t, "")
	key, due := store.Key{Partition: "stuck", Sort: "thing"}, time.Now().Add(time.Hour)
	if err := d.Records.Table.Commit(t.Context(), store.Write{Key: key, Places: store.Places{store.Due: store.DuePlace(key, due)}}); err != nil {
		t.Fatal(err)
	}
	expect(t, d.Examine(t.Context(), true), "ok store", "ok scheduling")
	d.Platform = &job.Platform{Settings: d.Settings, Records: d.Records, Now: func() time.Time { return due.Add(5 * time.Minute) }}
	expect(t, d.Examine(t.Context(), true), "ok store", "failed scheduling…overdue")
}
