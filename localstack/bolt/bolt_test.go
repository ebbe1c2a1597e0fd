package bolt

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/howdah/howdah/engine/porttest"
	"github.com/howdah/howdah/engine/store"
)

func TestTable(t *testing.T) {
	porttest.Table(t, func(t *testing.T) store.Table {
		table, err := Open(filepath.Join(t.TempDir(), "db"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { table.Close() })
		return table
	})
}

func TestBlobs(t *testing.T) {
	porttest.Blobs(t, func(t *testing.T) store.Blobs { return Blobs(t.TempDir()) })
}

func TestAStoreOfANewerFormatIsRefusedUntouched(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	table, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := table.db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(aboutBucket).Put(formatKey, []byte("999")) }); err != nil {
		t.Fatal(err)
	}
	table.Close()
	before, _ := os.ReadFile(path)
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "format 999") {
		t.Errorf("got %v, want a refusal that names the format", err)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("the file was changed")
	}
}

func TestAnOlderStoreTakesThePresentFormatWithItsFirstWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	table, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := table.db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(aboutBucket).Put(formatKey, []byte("1")) }); err != nil {
		t.Fatal(err)
	}
	table.Close()
	table, err = Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	expect := func(want int) {
		t.Helper()
		_ = table.db.View(func(tx *bbolt.Tx) error {
			if got := string(tx.Bucket(aboutBucket).Get(formatKey)); got != strconv.Itoa(want) {
				t.Errorf("the format is %s, want %d", got, want)
			}
			return nil
		})
	}
	expect(1)
	if err := table.Commit(t.Context(), store.Write{Op: store.Put, Key: store.Key{Partition: "p", Sort: "s"}, Data: []byte("x")}); err != nil {
		t.Fatal(err)
	}
	expect(store.Format)
}
