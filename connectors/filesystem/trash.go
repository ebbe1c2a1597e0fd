package filesystem

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"time"

	"github.com/howdah/howdah/hpdl/paths"
)

// ErrTrashOff is how Trash refuses on a filesystem that keeps no trash.
var ErrTrashOff = refusef("trash is off: fs.trash.interval is 0")

// Trash keeps Hadoop's layout, so that the NameNode empties it and `hadoop fs` finds it.
func (v view) Trash(ctx context.Context, uri string, enabled bool) error {
	return v.at("trash", uri, func(p place) (err error) {
		if err := v.checkRemove(p); err != nil {
			return err
		}
		if !enabled {
			if enabled, err = p.driver.trashEnabled(ctx); err != nil {
				return err
			}
		}
		home := paths.Home(v.user)
		if p.Scheme == "file" {
			if home, err = os.UserHomeDir(); err != nil {
				return refusef("there is no home folder for the trash")
			}
		}
		trash := path.Join(home, ".Trash")
		switch {
		case !enabled:
			return ErrTrashOff
		case paths.Within(trash, p.Path):
			return refusef("it is in the trash already")
		case paths.Within(p.Path, trash):
			return refusef("it contains the trash")
		}
		return v.moveToTrash(ctx, p, paths.URI{Scheme: p.Scheme, Authority: p.Authority, Path: path.Join(trash, "Current")}.String())
	})
}

func (v view) moveToTrash(ctx context.Context, p place, current string) error {
	target := paths.Join(current, p.Path)
	err := v.Mkdir(ctx, paths.Dir(target), 0o700)
	if _, refused := errors.AsType[*Refusal](err); refused || errors.Is(err, fs.ErrExist) {
		// A file that was trashed earlier has the name of one of the folders.
		target = paths.Join(current, timestamp(), p.Path)
		err = v.Mkdir(ctx, paths.Dir(target), 0o700)
	}
	if err != nil {
		return err
	}
	err = v.Rename(ctx, p.String(), target)
	for tries := 0; errors.Is(err, fs.ErrExist) && tries < 10; tries++ {
		time.Sleep(time.Millisecond)
		err = v.Rename(ctx, p.String(), target+timestamp())
	}
	return err
}

func timestamp() string { return strconv.FormatInt(time.Now().UnixMilli(), 10) }
