package bolt

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"go.etcd.io/bbolt"
)

// ErrDamaged says that the file does not hold what was written to it.
var ErrDamaged = errors.New("the store is damaged")

func damaged(cause any) error {
	return fmt.Errorf("%w (%v); stop the server, and restore a backup into a new folder", ErrDamaged, cause)
}

// Damage returns the first damage that a read or a commit has met, or nil.
func (t *Table) Damage() error {
	if damage := t.damage.Load(); damage != nil {
		return *damage
	}
	return nil
}

// guard runs use, and gives an error where bbolt would panic, or fault on a page that
// the file lacks. It remembers the first damage.
func (t *Table) guard(use func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = damaged(cause)
		}
		if errors.Is(err, ErrDamaged) {
			t.damage.CompareAndSwap(nil, new(err))
		}
	}()
	return use()
}

func (t *Table) view(read func(*bbolt.Tx) error) error {
	return t.guard(func() error { return t.db.View(read) })
}

// update runs one writing transaction, and is called by one goroutine at a time. Once one has
// met damage none follows, since bbolt's list of free pages may then name pages that are in use.
func (t *Table) update(write func(*bbolt.Tx) error) error {
	if t.unwritable {
		return t.Damage()
	}
	err := t.guard(func() error {
		// After a panic DB.Update reads the file again, and keeps its lock if that panics too.
		tx, err := t.db.Begin(true)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // It fails only if the transaction is over.
		if err := write(tx); err != nil {
			return err
		}
		if err := t.markFormat(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
	t.unwritable = errors.Is(err, ErrDamaged)
	return err
}

// checkLength refuses a file that was cut short. Opening it read-only touches only its first two pages.
func checkLength(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	if err != nil {
		return err
	}
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: lockWait, ReadOnly: true})
	if err != nil {
		return explainOpen(err)
	}
	defer db.Close()
	// A server that was stopping may have written since the first look.
	info, err = os.Stat(path)
	if err != nil {
		return err
	}
	return db.View(func(tx *bbolt.Tx) error {
		if info.Size() < tx.Size() {
			return damaged(fmt.Sprintf("it was cut short, to %d of %d bytes", info.Size(), tx.Size()))
		}
		return nil
	})
}
