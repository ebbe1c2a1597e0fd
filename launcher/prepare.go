package launcher

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/howdah/howdah/connectors/clusters"
	"github.com/howdah/howdah/connectors/filesystem"
	"github.com/howdah/howdah/hpdl/paths"
)

// Prepare carries out the steps of a <prepare>, in order, until one fails.
func Prepare(ctx context.Context, files filesystem.Files, spec *Spec) error {
	for _, step := range spec.Prepare {
		if !step.Delete {
			if err := mkdir(ctx, files, spec, step.URI); err != nil {
				return fmt.Errorf("prepare: mkdir %s: %w", step.URI, err)
			}
		} else if err := remove(ctx, files, step.URI); err != nil {
			return fmt.Errorf("prepare: delete %s: %w", step.URI, err)
		}
	}
	return nil
}

func mkdir(ctx context.Context, files filesystem.Files, spec *Spec, uri string) error {
	mask, err := umask(files, spec, uri)
	if err != nil {
		return err
	}
	return files.Mkdir(ctx, uri, mask.Folder())
}

// remove deletes what a glob matches, for good: Oozie's prepare skips the trash.
func remove(ctx context.Context, files filesystem.Files, pattern string) error {
	if paths.Parse(pattern).Scheme == "hcat" {
		return files.DropPartitions(ctx, pattern)
	}
	matches, err := files.Glob(ctx, pattern)
	if err != nil {
		return err
	}
	if err := filesystem.CheckRemoveMatches(ctx, files, pattern, matches); err != nil {
		return err
	}
	for _, match := range matches {
		if err := files.Delete(ctx, match.URI); err != nil {
			return err
		}
	}
	return nil
}

// umask returns the one for what the launcher makes at uri: the action's, or else
// that of the cluster that holds uri.
func umask(files filesystem.Files, spec *Spec, uri string) (filesystem.Umask, error) {
	text := cmp.Or(spec.Conf[clusters.UmaskProperty], files.Property(uri, clusters.UmaskProperty))
	if text == "" && spec.Cluster != nil {
		// The server may know a cluster only by its addresses. A worker has its
		// configuration; one that cannot be read leaves Hadoop's default.
		site, _ := clusters.ReadSiteFiles(cmp.Or(os.Getenv("HADOOP_CONF_DIR"), workerConfDir))
		text = site[clusters.UmaskProperty]
	}
	return filesystem.ParseUmask(text)
}
