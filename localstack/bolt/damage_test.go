package bolt

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/howdah/howdah/engine/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func numbered(n int) store.Key { return store.Key{Partition: "p", Sort: fmt.Sprintf("key-%03d", n)} }

const filledItems = 20

// filled returns the content of a store whose items take several pages.
func filled(t *testing.T) []byte {
	table, err := Open(filepath.Join(t.TempDir(), "db"))
	must(t, err)
	defer table.Close()
	var writes []store.Write
	for n := range filledItems {
		writes = append(writes, store.Write{Op: store.Put, Key: numbered(n), Data: bytes.Repeat([]byte("x"), os.Getpagesize()/5)})
	}
	must(t, table.Commit(t.Context(), writes...))
	var content bytes.Buffer
	_, err = table.Snapshot(&content)
	must(t, err)
	return content.Bytes()
}

func openContent(t *testing.T, content []byte) (*Table, error) {
	path := filepath.Join(t.TempDir(), "db")
	must(t, os.WriteFile(path, content, 0o600))
	return Open(path)
}

func TestAStoreThatWasCutShortIsRefused(t *testing.T) {
	content := filled(t)
	for size := 1; size < len(content); size += os.Getpagesize()/2 - 1 {
		if _, err := openContent(t, content[:size]); !errors.Is(err, ErrDamaged) {
			t.Errorf("%d of %d bytes: got %v", size, len(content), err)
		}
	}
}

func TestAZeroedPageGivesErrorsAndBlocksNothing(t *testing.T) {
	content := filled(t)
	size := os.Getpagesize()
	failedCommits := 0
	for page := 2; page < len(content)/size; page++ {
		zeroed := slices.Clone(content)
		clear(zeroed[page*size:][:size])
		table, err := openContent(t, zeroed)
		if err != nil {
			if !errors.Is(err, ErrDamaged) {
				t.Errorf("page %d: %v", page, err)
			}
			continue
		}
		var failure error
		for n := range filledItems {
			err := table.Commit(t.Context(), store.Write{Op: store.Put, Key: numbered(n), Version: 1})
			if failure != nil && err == nil {
				t.Errorf("page %d: a commit followed %v", page, failure)
			}
			failure = err
		}
		if failure != nil {
			failedCommits++
			if !errors.Is(failure, ErrDamaged) || table.Damage() == nil {
				t.Errorf("page %d: got %v, and the damage %v", page, failure, table.Damage())
			}
			var readErr error
			for _, err := range table.Query(t.Context(), store.Range{Partition: "p"}) {
				readErr = err
			}
			if !errors.Is(readErr, ErrDamaged) {
				t.Errorf("page %d: a read gave %v", page, readErr)
			}
		}
		must(t, table.Close())
	}
	if failedCommits == 0 {
		t.Error("no commit met a zeroed page")
	}
}

func TestOnlyAnUnchangedSnapshotIsOne(t *testing.T) {
	expect := func(table *Table, want bool) {
		t.Helper()
		if got, err := table.IsSnapshot(); err != nil || got != want {
			t.Errorf("got %v, %v", got, err)
		}
	}
	fresh, err := openContent(t, nil)
	must(t, err)
	defer fresh.Close()
	expect(fresh, false)

	table, err := openContent(t, filled(t))
	must(t, err)
	defer table.Close()
	expect(table, true)
	for n := range filledItems {
		// Every other commit conflicts, and so changes no item.
		_ = table.Commit(t.Context(), store.Write{Op: store.Put, Key: numbered(n), Version: int64(n % 2)})
		expect(table, false)
	}
}
