// Package job holds what workflows, coordinators and bundles share: ids, the
// common part of their records, listing, and the platform they run on.
package job

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/howdah/howdah/engine/store"
	"github.com/howdah/howdah/hpdl/diag"
)

// Kind is one of the three kinds of job. It is also the sort key of the job's own record.
type Kind string

const (
	Workflow    Kind = "workflow"
	Coordinator Kind = "coordinator"
	Bundle      Kind = "bundle"
)

var (
	idForm        = regexp.MustCompile(`^\d{7}-\d{15}-[\w-]{1,32}-([WCB])$`)
	kindsByLetter = map[string]Kind{"W": Workflow, "C": Coordinator, "B": Bundle}
)

// KindOf returns the kind of job that id names, or "" if it is not a job id.
func KindOf(id string) Kind {
	if !idForm.MatchString(id) {
		return ""
	}
	return kindsByLetter[id[len(id)-1:]]
}

// Key is the key of the own record of a job of this kind.
func (k Kind) Key(id string) store.Key { return store.Key{Partition: id, Sort: string(k)} }

// NotFound is the refusal for an id that names no job.
func NotFound(id string) error { return diag.Errorf(diag.CodeNoJob, "Job does not exist [%s]", id) }

// IDs makes job ids in Oozie's form: a counter, the time, the system's name and the kind.
// Processes that share a store should start at different numbers. A clash is
// still only a conflict when the job is first committed.
type IDs struct {
	system string
	next   atomic.Uint64
}

// NewIDs returns a source of ids whose counter begins at first.
func NewIDs(system string, first uint64) *IDs {
	ids := &IDs{system: system}
	ids.next.Store(first)
	return ids
}

// Next returns a new id.
func (s *IDs) Next(kind Kind, now time.Time) string {
	number := (s.next.Add(1) - 1) % 10_000_000
	stamp := strings.Replace(now.UTC().Format("060102150405.000"), ".", "", 1)
	return fmt.Sprintf("%07d-%s-%s-%s", number, stamp, s.system, strings.ToUpper(string(kind[:1])))
}
