package yarn

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

func answering(t *testing.T, status int, body string, calls *atomic.Int32) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestFailoverFindsAndKeepsTheActiveManager(t *testing.T) {
	var standby, active atomic.Int32
	client := NewClient([]string{
		answering(t, http.StatusTemporaryRedirect, "", &standby),
		answering(t, http.StatusOK, "This is standby RM. Can not find any active RM.", &standby),
		answering(t, http.StatusOK, `{"application-id":"application_1_0001"}`, &active),
	}, "")
	for range 2 {
		if id, err := client.NewApplication(t.Context(), "alice"); id != "application_1_0001" || err != nil {
			t.Fatalf("got %q, %v", id, err)
		}
	}
	if standby.Load() != 2 || active.Load() != 2 {
		t.Errorf("%d calls to standbys and %d to the active one, want 2 and 2", standby.Load(), active.Load())
	}
}

func TestAProxys404DoesNotMeanThatAnApplicationIsGone(t *testing.T) {
	client := NewClient([]string{answering(t, http.StatusNotFound, "<html>no route</html>", new(atomic.Int32))}, "")
	if _, err := client.Application(t.Context(), "alice", "application_1_0001"); err == nil || errors.Is(err, ErrNotFound) {
		t.Errorf("got %v, want an error other than ErrNotFound", err)
	}
}

func TestPollsShareListingsThatStartAfterThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p poller
		var listings atomic.Int32
		finish := make(chan struct{})
		list := func() ([]Application, error) {
			listings.Add(1)
			<-finish
			return nil, nil
		}
		// As if a listing had just ended, so that the next one waits.
		p.ended = time.Now()
		var early sync.WaitGroup
		for range 50 {
			early.Go(func() { <-p.join(list).done })
		}
		time.Sleep(pollGap)
		synctest.Wait()
		late := p.join(list)
		close(finish)
		early.Wait()
		<-late.done
		if listings.Load() != 2 {
			t.Errorf("%d listings, want one for the fifty and one for the latecomer", listings.Load())
		}
	})
}

func TestDigestGivesTheExampleOfRFC2831(t *testing.T) {
	d := digest{"chris", "secret", "elwood.innosoft.com", "OA6MG9tEQGm2hh", "OA6MHXh6VqTrRk", "imap/elwood.innosoft.com"}
	if client, server := d.proof("AUTHENTICATE"), d.proof(""); client != "d388dad90d4bbd760a152321f2143af7" || server != "ea40f60335c427b5527b84dbabcdfffd" {
		t.Errorf("got %s and %s", client, server)
	}
}

func TestTokenFiles(t *testing.T) {
	long := bytes.Repeat([]byte("i"), 300)
	token := message{}.withBytes(1, long).withText(2, "pw").withText(3, "K")
	for name, data := range map[string][]byte{
		"writable": slices.Concat([]byte("HDTS\x00\x01\x01a\x8e\x01\x2c"), long, []byte("\x02pw\x01K\x00\x00")),
		"protobuf": protowire.AppendBytes([]byte("HDTS\x01"), message{}.withBytes(1, message{}.withText(1, "a").withBytes(2, token))),
	} {
		got := parseTokens(data)
		if len(got) != 1 || !bytes.Equal(got[0].identifier, long) || string(got[0].password) != "pw" || got[0].kind != "K" {
			t.Errorf("%s: got %q", name, got)
		}
		for cut := range data {
			parseTokens(data[:cut]) // must not panic
		}
	}
}

func TestIDsAreOrderedByAge(t *testing.T) {
	ids := []string{"application_17_9999", "application_17_10000", "application_18_0001"}
	if !slices.IsSortedFunc(ids, CompareIDs) || CompareIDs(ids[1], ids[0]) <= 0 {
		t.Errorf("%v is not in order", ids)
	}
}
