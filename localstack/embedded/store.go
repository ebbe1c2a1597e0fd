package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/howdah/howdah/engine/access"
	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/localstack/bolt"
)

// The names in the data folder.
const (
	storeFile  = "howdah.db"
	blobFolder = "blobs"
	secretFile = "callback-secret"
)

// openStore opens or makes the store of a data folder. It puts a restored one
// in safe mode, and any other too if safeModeBy names a user.
func openStore(dir, safeModeBy string) (*bolt.Table, error) {
	if err := checkNotLost(dir); err != nil {
		return nil, err
	}
	table, err := bolt.Open(filepath.Join(dir, storeFile))
	if err != nil {
		return nil, err
	}
	restored, err := table.IsSnapshot()
	if err == nil && (restored || safeModeBy != "") {
		records := &store.Records{Table: table, Blobs: bolt.Blobs(filepath.Join(dir, blobFolder))}
		mode := access.Mode{Name: access.SafeMode, User: safeModeBy, Since: time.Now(), Restored: restored}
		err = access.SetMode(context.Background(), records, mode)
	}
	if err != nil {
		return nil, errors.Join(err, table.Close())
	}
	return table, nil
}

// checkNotLost refuses a folder that has no store, but has what is only ever written after one.
func checkNotLost(dir string) error {
	path := filepath.Join(dir, storeFile)
	info, err := os.Stat(path)
	var state string
	switch {
	case errors.Is(err, fs.ErrNotExist):
		state = "missing"
	case err == nil && info.Size() == 0:
		state = "empty"
	default:
		return err
	}
	for _, name := range []string{secretFile, blobFolder} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s is %s, but %s beside it shows that the folder had a store; "+
				"restore a backup into a new folder, or name a new folder with --data to start with no jobs", path, state, name)
		}
	}
	return nil
}

// Damage returns the damage that the store has met since it was opened, or nil.
func (r *Runtime) Damage() error { return r.table.Damage() }
