package filesystem

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// localBlockSize is what Hadoop reports for local files.
const localBlockSize = 32 << 20

// local is the files of the engine's own machine. As in Hadoop, it follows
// symbolic links, and sets modes whatever the process's umask.
type local struct{}

func (local) stat(_ context.Context, name string) (Info, error) {
	info, err := os.Stat(name)
	if err != nil {
		return Info{}, lookupError(err)
	}
	result := Info{Dir: info.IsDir(), BlockSize: localBlockSize, Mode: modeBits(info.Mode()), Modified: info.ModTime()}
	if !result.Dir {
		result.Size = info.Size()
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		result.Owner = userName(stat.Uid)
	}
	return result, nil
}

func modeBits(mode fs.FileMode) fs.FileMode { return mode & (fs.ModePerm | fs.ModeSticky) }

var userNames sync.Map

func userName(uid uint32) string {
	if name, ok := userNames.Load(uid); ok {
		return name.(string)
	}
	name := strconv.FormatUint(uint64(uid), 10)
	if u, err := user.LookupId(name); err == nil {
		name = u.Username
	}
	userNames.Store(uid, name)
	return name
}

func (l local) list(ctx context.Context, name string) ([]Info, error) {
	entries, err := os.ReadDir(name)
	if errors.Is(err, syscall.ENOTDIR) {
		info, err := l.stat(ctx, name)
		if err != nil {
			return nil, err
		}
		return []Info{info}, nil
	} else if err != nil {
		return nil, localError(err)
	}
	infos := make([]Info, 0, len(entries))
	for _, entry := range entries {
		info, err := l.stat(ctx, path.Join(name, entry.Name()))
		if errors.Is(err, fs.ErrNotExist) {
			continue // just deleted, or a link to nothing
		} else if err != nil {
			return nil, err
		}
		info.URI = entry.Name()
		infos = append(infos, info)
	}
	return infos, nil
}

func (local) open(_ context.Context, name string) (io.ReadSeekCloser, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, lookupError(err)
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = errIsFolder
	case !info.Mode().IsRegular():
		err = refusef("it is not a regular file")
	default:
		return file, nil
	}
	file.Close()
	return nil, localError(err)
}

func (local) create(_ context.Context, name string, content io.Reader, mode fs.FileMode) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	var made int
	file, err := os.OpenFile(name, flags, mode.Perm())
	if errors.Is(err, fs.ErrNotExist) {
		made, err = mkdirs(path.Dir(name), folderMode(mode))
		if err == nil {
			file, err = os.OpenFile(name, flags, mode.Perm())
		}
	}
	if err != nil {
		return localError(err)
	}
	_, err = io.Copy(file, content)
	err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
	if err != nil {
		os.Remove(name)
		return err
	}
	// The file lasts once each folder with a new entry is on disk.
	for dir := path.Dir(name); made >= 0; dir, made = path.Dir(dir), made-1 {
		if err := syncFolder(dir); err != nil {
			return err
		}
	}
	return nil
}

func syncFolder(name string) error {
	dir, err := os.Open(name)
	if err != nil {
		return localError(err)
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (local) touch(_ context.Context, name string, mode fs.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if errors.Is(err, fs.ErrExist) {
		now := time.Now()
		return localError(os.Chtimes(name, now, now))
	} else if err != nil {
		return localError(err)
	}
	return errors.Join(file.Chmod(mode), file.Close())
}

func (local) mkdir(_ context.Context, name string, mode fs.FileMode) error {
	_, err := mkdirs(name, mode)
	return localError(err)
}

// mkdirs returns the number of levels that it went through, whoever made them.
func mkdirs(name string, mode fs.FileMode) (made int, err error) {
	err = os.Mkdir(name, mode.Perm())
	if errors.Is(err, fs.ErrNotExist) && name != "/" {
		made, err = mkdirs(path.Dir(name), mode.Perm()|0o300)
		if err == nil {
			err = os.Mkdir(name, mode.Perm())
		}
	}
	if err == nil {
		return made + 1, os.Chmod(name, mode)
	}
	if info, statErr := os.Stat(name); statErr == nil && info.IsDir() {
		return made + 1, nil
	}
	return 0, err
}

// localRenames makes the look at a target and the rename one step, within this process.
var localRenames sync.Mutex

func (local) rename(_ context.Context, from, to string, overwrite bool) error {
	err := renameLocal(from, to, overwrite)
	if errors.Is(err, syscall.EXDEV) {
		err = moveAcrossDevices(from, to, overwrite)
	}
	return localError(err)
}

func renameLocal(from, to string, overwrite bool) error {
	localRenames.Lock()
	defer localRenames.Unlock()
	if _, err := os.Lstat(from); err != nil {
		return lookupError(err)
	}
	if _, err := os.Lstat(to); err == nil && !overwrite {
		return fs.ErrExist
	}
	return syscall.Rename(from, to) // os.Rename would not replace an empty folder.
}

// moveAcrossDevices copies beside the target first, so that the target appears whole.
func moveAcrossDevices(from, to string, overwrite bool) error {
	scratch, err := os.MkdirTemp(path.Dir(to), ".moving-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	copied := path.Join(scratch, "copy")
	if err := copyTree(from, copied); err != nil {
		return err
	}
	if err := renameLocal(copied, to, overwrite); err != nil {
		return err
	}
	if err := syncFolder(path.Dir(to)); err != nil {
		return err
	}
	return os.RemoveAll(from)
}

func copyTree(from, to string) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case !info.IsDir():
		file, err := local{}.open(context.Background(), from)
		if err != nil {
			return err
		}
		defer file.Close()
		return local{}.create(context.Background(), to, file, info.Mode())
	}
	entries, err := os.ReadDir(from)
	if err == nil {
		err = os.Mkdir(to, 0o700)
	}
	for i := 0; err == nil && i < len(entries); i++ {
		err = copyTree(path.Join(from, entries[i].Name()), path.Join(to, entries[i].Name()))
	}
	if err != nil {
		return err
	}
	return os.Chmod(to, info.Mode())
}

func (local) remove(_ context.Context, name string) error {
	return unlessAbsent(lookupError(os.RemoveAll(name)))
}

func (local) chmod(_ context.Context, name string, mode fs.FileMode) error {
	return lookupError(os.Chmod(name, mode))
}

func (local) chgrp(_ context.Context, name, group string) error {
	if g, err := user.LookupGroup(group); err == nil {
		group = g.Gid
	}
	gid, err := strconv.Atoi(group)
	if err != nil {
		return &Refusal{Exception: "ExitCodeException", Reason: "there is no group named " + group}
	}
	return lookupError(os.Chown(name, -1, gid))
}

func (local) setReplication(context.Context, string, int) error { return nil }

func (local) trashEnabled(context.Context) (bool, error) { return false, nil }

// lookupError is localError for a path that should exist: nothing is below a file.
func lookupError(err error) error {
	if errors.Is(err, syscall.ENOTDIR) {
		return fs.ErrNotExist
	}
	return localError(err)
}

// localError drops the path, which the caller adds as a URI, and marks what will not pass.
func localError(err error) error {
	errno, ok := errors.AsType[syscall.Errno](err)
	if !ok {
		return err
	}
	switch errno {
	case syscall.ENOTDIR:
		return errParentIsFile
	case syscall.EISDIR, syscall.EINVAL, syscall.ELOOP, syscall.ENAMETOOLONG, syscall.EROFS, syscall.EDQUOT:
		return refusef("%v", errno)
	}
	return errno
}
