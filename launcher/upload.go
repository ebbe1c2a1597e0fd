package launcher

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/howdah/howdah/connectors/filesystem"
)

// upload copies a folder's content into another. Files of the same names are
// replaced, and whatever else is there stays.
func upload(ctx context.Context, files filesystem.Files, dir *os.Root, spec *Spec) error {
	folder := spec.Command.Upload
	mask, err := umask(files, spec, folder.URI)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(8)
	err = fs.WalkDir(dir.FS(), folder.Name, func(name string, entry fs.DirEntry, err error) error {
		uri := strings.TrimSuffix(folder.URI, "/") + strings.TrimPrefix(name, folder.Name)
		switch {
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case entry.IsDir():
			return files.Mkdir(ctx, uri, mask.Folder())
		}
		group.Go(func() error { return uploadFile(ctx, files, dir, name, uri, mask.File()) })
		return nil
	})
	if err := errors.Join(err, group.Wait()); err != nil {
		return fmt.Errorf("upload to %s: %w", folder.URI, err)
	}
	return nil
}

func uploadFile(ctx context.Context, files filesystem.Files, dir *os.Root, name, uri string, mode fs.FileMode) error {
	file, err := dir.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	// A folder in the file's place is not deleted: Create refuses it.
	if old, err := files.Stat(ctx, uri); err == nil && !old.Dir {
		if err := files.Delete(ctx, uri); err != nil {
			return err
		}
	}
	return files.Create(ctx, uri, file, mode)
}
