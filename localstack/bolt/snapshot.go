package bolt

import (
	"io"
	"os"

	"go.etcd.io/bbolt"
)

// Snapshot writes the file as it is now. Commits go on meanwhile, but cannot
// use freed pages again until it returns, so w must not wait for anyone.
func (t *Table) Snapshot(w io.Writer) (size int64, err error) {
	err = t.view(func(tx *bbolt.Tx) error {
		size, err = tx.WriteTo(w)
		return err
	})
	return size, err
}

// IsSnapshot reports whether the file was written by Snapshot, and has had no commit since.
//
// The file begins with two meta pages, which commits write in turn, each with a new
// page for the list of free pages. Only a snapshot has one state in both. So this
// holds however the file was copied, and ends in the same write as the first commit.
func (t *Table) IsSnapshot() (bool, error) {
	// A meta page's root, list of free pages and number of pages.
	const stateOffset, stateSize = 32, 32
	file, err := os.Open(t.db.Path())
	if err != nil {
		return false, err
	}
	defer file.Close()
	var states [2][stateSize]byte
	for page := range states {
		if _, err := file.ReadAt(states[page][:], int64(page*t.db.Info().PageSize+stateOffset)); err != nil {
			return false, err
		}
	}
	return states[0] == states[1], nil
}
