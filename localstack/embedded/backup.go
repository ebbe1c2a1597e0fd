package embedded

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Backup writes the data folder as a tar file, while the engine runs. The store
// is as it was at one instant, and goes first: a blob is written before its record.
func (r *Runtime) Backup(w io.Writer) error {
	archive := tar.NewWriter(w)
	if err := r.archiveStore(archive); err != nil {
		return err
	}
	err := fs.WalkDir(os.DirFS(r.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == "local/attempts":
			return fs.SkipDir // The working files of programs that a backup cannot bring back.
		case err == nil && entry.Type().IsRegular() && name != storeFile:
			err = r.archiveFile(archive, name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil // It has expired meanwhile.
		}
		return err
	})
	if err != nil {
		return err
	}
	return archive.Close()
}

// archiveStore copies the store to the disk first, so that a slow reader does not hold it.
func (r *Runtime) archiveStore(archive *tar.Writer) error {
	spool, err := os.CreateTemp(r.dir, ".backup-")
	if err != nil {
		return err
	}
	defer spool.Close()
	// Without a name, the copy outlasts no crash.
	if err := os.Remove(spool.Name()); err != nil {
		return err
	}
	size, err := r.table.Snapshot(spool)
	if err != nil {
		return fmt.Errorf("copy the store within the data folder: %w", err)
	}
	if err := archive.WriteHeader(&tar.Header{Name: storeFile, Mode: 0o600, Size: size, ModTime: r.Now()}); err != nil {
		return err
	}
	_, err = io.Copy(archive, io.NewSectionReader(spool, 0, size))
	return err
}

func (r *Runtime) archiveFile(archive *tar.Writer, name string) error {
	content, err := os.ReadFile(filepath.Join(r.dir, name))
	if err != nil {
		return err
	}
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(content)), ModTime: r.Now()}); err != nil {
		return err
	}
	_, err = archive.Write(content)
	return err
}
