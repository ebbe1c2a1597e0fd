package cli

import (
	"cmp"
	"context"
	"os"
)

// backup never overwrites a file, and leaves none if it fails.
func (c *Call) backup(ctx context.Context, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	download := get("v2/admin/backup")
	download.into = file
	_, err = c.send(ctx, download)
	err = cmp.Or(err, file.Sync(), file.Close())
	if err != nil {
		os.Remove(path)
	}
	return err
}
