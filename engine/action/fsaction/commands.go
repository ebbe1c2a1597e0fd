package fsaction

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/paths"
)

// refusedLocally reports the operating system's refusal, for which Hadoop
// returns false where HDFS would throw.
func refusedLocally(err error) bool {
	errno, ok := errors.AsType[syscall.Errno](err)
	return ok && errno.Is(fs.ErrPermission)
}

func (r *run) mkdir(ctx context.Context, command *etree.Element) error {
	uri, err := r.path(command, "path")
	if err != nil {
		return err
	}
	r.Logf("Creating directory [%s]", uri)
	err = r.makeFolder(ctx, uri)
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil // Oozie is content with a file, too.
	case refusedLocally(err):
		return failf("FS004", "mkdir, path [%s] could not create directory: %v", shown(uri), err)
	default:
		return err
	}
}

func (r *run) makeFolder(ctx context.Context, uri string) error {
	mask, err := r.umask(uri)
	if err != nil {
		return err
	}
	return r.Files.Mkdir(ctx, uri, mask.Folder())
}

// withParents calls create, and once more after it has made the folders above uri, if those were missing.
func (r *run) withParents(ctx context.Context, uri string, create func() error) error {
	if err := create(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := r.makeFolder(ctx, paths.Dir(uri)); err != nil {
		return err
	}
	return create()
}

func (r *run) touchz(ctx context.Context, command *etree.Element) error {
	uri, err := r.path(command, "path")
	if err != nil {
		return err
	}
	r.Logf("Performing touch on [%s]", uri)
	mask, err := r.umask(uri)
	if err != nil {
		return err
	}
	err = r.withParents(ctx, uri, func() error { return r.Files.Touch(ctx, uri, mask.File()) })
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if info, _ := r.Files.Stat(ctx, uri); info.Dir {
		return failf("Exception", "%s is a directory", shown(uri))
	}
	return failf("Exception", "%s must be a zero-length file", shown(uri))
}

func (r *run) delete(ctx context.Context, command *etree.Element) error {
	toTrash := command.SelectAttrValue("skip-trash", "") == "false"
	text := attr(command, "path")
	r.Logf("Deleting [%s]. Skipping trash: [%t]", text, !toTrash)
	if paths.Parse(text).Scheme == "hcat" {
		err := r.Files.DropPartitions(ctx, text)
		if filesystem.IsRefusal(err) || diag.IsMistake(err) {
			return failf("HCatAccessorException", "%v", err)
		}
		return err
	}
	pattern, err := r.path(command, "path")
	if err != nil {
		return err
	}
	matches, err := r.matchToRemove(ctx, pattern, "FS005", "delete, path ["+shown(pattern)+"] could not delete path")
	if err != nil {
		return err
	}
	if r.progress.Matched != nil {
		if err := r.save(ctx); err != nil {
			return err
		}
	}
	for _, match := range matches {
		failure := "delete, path [%s] could not delete path: %v"
		if toTrash {
			failure = "Could not move path [%s] to trash on delete: %v"
			err = r.Files.Trash(ctx, match.URI, r.trashEnabled(match.URI))
		} else {
			err = r.Files.Delete(ctx, match.URI)
		}
		if filesystem.IsRefusal(err) || refusedLocally(err) {
			return failf("FS005", failure, shown(match.URI), err)
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) { // An earlier match may have held this one.
			return err
		}
	}
	return nil
}

func (r *run) chmod(ctx context.Context, command *etree.Element) error {
	permissions := attr(command, "permissions")
	r.Logf("Setting permissions [%s] on [%s]", permissions, attr(command, "path"))
	return r.eachEntry(ctx, command, func(uri string) error {
		mode, err := parsePermissions(uri, permissions)
		if err != nil {
			return err
		}
		return r.Files.Chmod(ctx, uri, mode)
	})
}

// parsePermissions reads the two forms that Oozie knows: 755 and -rwxr-xr-x.
func parsePermissions(uri, text string) (mode fs.FileMode, err error) {
	switch len(text) {
	case len("755"):
		number, err := strconv.ParseUint(text, 8, 9)
		if err != nil {
			return 0, failf("NumberFormatException", "chmod, permissions [%s] are not octal", text)
		}
		return fs.FileMode(number), nil
	case len("-rwxr-xr-x"):
		for _, c := range []byte(text[1:]) {
			mode <<= 1
			if c != '-' && c != 'T' && c != 'S' {
				mode |= 1
			}
		}
		if strings.EqualFold(text[9:], "t") {
			mode |= fs.ModeSticky
		}
		return mode, nil
	}
	return 0, failf("FS010", "chmod, path [%s] invalid permissions mask [%s]", shown(uri), text)
}

func (r *run) chgrp(ctx context.Context, command *etree.Element) error {
	group := attr(command, "group")
	r.Logf("Setting the group of [%s] to [%s]", attr(command, "path"), group)
	return r.eachEntry(ctx, command, func(uri string) error { return r.Files.Chgrp(ctx, uri, group) })
}

// eachEntry applies a change to what a command's glob matches and, unless
// dir-files is false, to their entries: all the way down if it is recursive.
func (r *run) eachEntry(ctx context.Context, command *etree.Element, change func(uri string) error) error {
	pattern, err := r.path(command, "path")
	if err != nil {
		return err
	}
	matches, err := r.Files.Glob(ctx, pattern)
	if err != nil {
		return err
	} else if len(matches) == 0 {
		return failf("FS009", "%s, path(s) that matches [%s] does not exist", command.Tag, shown(pattern))
	}
	recursive := command.SelectElement("recursive") != nil
	// Entries go before their folder, whose new mode might shut us out.
	var changeTree func(match string, info filesystem.Info, enter bool) error
	changed := 0
	changeTree = func(match string, info filesystem.Info, enter bool) error {
		if err := ctx.Err(); err != nil || r.progress.Walked.passed(match, info.URI) {
			return err
		}
		if info.Dir && enter {
			entries, err := r.Files.List(ctx, info.URI)
			for i := 0; i < len(entries) && err == nil; i++ {
				err = changeTree(match, entries[i], recursive)
			}
			if err != nil {
				return err
			}
		}
		if err := change(info.URI); err != nil {
			return err
		}
		changed++
		if changed%bookmarkEvery != 0 {
			return nil
		}
		r.progress.Walked = &bookmark{match, info.URI}
		return r.save(ctx)
	}
	slices.SortFunc(matches, func(a, b filesystem.Info) int { return strings.Compare(a.URI, b.URI) })
	enter := strings.EqualFold(command.SelectAttrValue("dir-files", "true"), "true")
	for i := 0; i < len(matches) && err == nil; i++ {
		err = changeTree(matches[i].URI, matches[i], enter)
	}
	return err
}

// setrep is the odd one in Oozie: it ignores name-node, globs and the filesystem's refusals.
func (r *run) setrep(ctx context.Context, command *etree.Element) error {
	if command.SelectAttr("replication-factor") == nil {
		return nil
	}
	factor := attr(command, "replication-factor")
	replicas, err := strconv.ParseInt(factor, 10, 16)
	if err != nil {
		return failf("NumberFormatException", "setrep, replication-factor [%s] is not a number up to 32767", factor)
	}
	uri, err := resolve("", attr(command, "path"))
	if err != nil {
		return err
	}
	r.Logf("Setting replication factor: [%d] for [%s]", replicas, uri)
	err = r.Files.SetReplication(ctx, uri, int(replicas))
	if filesystem.IsRefusal(err) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		r.Logf("The replication factor is unchanged: %v", err)
		return nil
	}
	return err
}

// matchToRemove returns what a delete or a move is to take away. A command that is
// repeated after a crash takes only what it matched at first, and so spares what has
// arrived since. The caller saves the progress before it changes anything. If a match is
// protected, the fault has the code, and a message that begins with failure.
func (r *run) matchToRemove(ctx context.Context, pattern, code, failure string) ([]filesystem.Info, error) {
	matches, err := r.Files.Glob(ctx, pattern)
	if err != nil {
		return nil, err
	}
	if r.progress.Matched != nil {
		return slices.DeleteFunc(matches, func(match filesystem.Info) bool {
			_, known := slices.BinarySearch(r.progress.Matched, match.URI)
			return !known
		}), nil
	}
	err = filesystem.CheckRemoveMatches(ctx, r.Files, pattern, matches)
	if filesystem.IsRefusal(err) {
		return nil, failf(code, "%s: %v", failure, err)
	}
	if err != nil {
		return nil, err
	}
	if filesystem.IsGlob(pattern) {
		for _, match := range matches {
			r.progress.Matched = append(r.progress.Matched, match.URI)
		}
		slices.Sort(r.progress.Matched)
	}
	return matches, nil
}
