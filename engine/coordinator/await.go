package coordinator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/paths"
)

// maxAwaits bounds an action's await records, which are committed with it.
const maxAwaits = 3

const awaitPrefix = "await"

// await says that an action waits for a path. Each filesystem has a partition of
// them, in the order of their paths, so that one query finds who waits for a tree.
type await struct {
	store.Unindexed
	// URI is qualified.
	URI    string `json:"uri"`
	User   string `json:"user"`
	Job    string `json:"job"`
	Number int    `json:"number"`

	folder bool
}

func (w *await) Key() store.Key {
	system, name := split(w.URI)
	return store.Key{Partition: partitionOf(system), Sort: fmt.Sprintf("%s%s@%d", exactly(name), w.Job, w.Number)}
}

// split parts a URI into its filesystem and its clean path.
func split(uri string) (system, name string) {
	u := paths.Parse(uri)
	if paths.IsS3(u.Scheme) {
		u.Scheme = "s3"
	}
	return u.Scheme + "://" + u.Authority, path.Join("/", u.Path)
}

func partitionOf(system string) string {
	return fmt.Sprintf("awaited-%.12x", sha256.Sum256([]byte(system)))
}

// tree begins the sort keys for a path and all below it.
func tree(name string) string {
	const longest = 800 // DynamoDB's sort keys have 1,024 bytes.
	name = strings.TrimSuffix(name, "/")
	if len(name) > longest || strings.ContainsRune(name, 0) {
		name = fmt.Sprintf("/%x", sha256.Sum256([]byte(name)))
	}
	return awaitPrefix + strings.ToValidUTF8(name, "?") + "/"
}

// exactly begins the sort keys for one path.
func exactly(name string) string { return tree(name) + "\x01" }

// PathCreated wakes the actions that wait for a path, for anything below it, or
// for a folder above it. uri has its scheme and authority. If no one waits on its
// filesystem, the call costs one read.
func (s *Service) PathCreated(ctx context.Context, uri string) error {
	system, name := split(uri)
	p, err := store.Find[poller](ctx, s.p.Records, pollerKey(partitionOf(system)))
	if p == nil || p.Until.IsZero() {
		return err
	}
	prefixes := []string{tree(name)}
	for above := path.Dir(name); p.Folders && above != "/"; above = path.Dir(above) {
		prefixes = append(prefixes, exactly(above))
	}
	for _, prefix := range prefixes {
		for w, err := range store.Each[await](ctx, s.p.Records, store.Prefix(partitionOf(system), prefix)) {
			if err != nil {
				return err
			}
			s.p.Soon(ctx, ActionKey(w.Job, w.Number), s.now())
		}
	}
	return nil
}
