// Package workflowtest writes definitions for tests, and evaluates their expressions with no engine.
package workflowtest

import (
	"path"
	"strings"

	"github.com/howdah/howdah/hpdl/workflowdef"
)

// BlockSize is the block size of every file.
const BlockSize = 128 << 20

// Run is a workflowdef.Run in memory.
type Run struct {
	Info      workflowdef.Job
	Nodes     map[string]workflowdef.NodeState
	LastError string
	// Files holds sizes by URI, and implies the directories. A partition is a file.
	Files map[string]int64
	// Err is returned by every method that can fail.
	Err error
}

func (r *Run) Job() workflowdef.Job { return r.Info }

func (r *Run) Node(name string) (workflowdef.NodeState, error) { return r.Nodes[name], r.Err }

func (r *Run) LastErrorNode() (string, error) { return r.LastError, r.Err }

func (r *Run) Callback(stateVar string) (string, error) { return "callback?status=" + stateVar, r.Err }

func (r *Run) HadoopConf(hostPort, name string) (string, error) { return name + "@" + hostPort, r.Err }

func (r *Run) PartitionExists(uri string) (bool, error) {
	_, found := r.Files[uri]
	return found, r.Err
}

func (r *Run) Stat(uri string) (workflowdef.FileInfo, bool, error) {
	info, found := r.entries()[uri]
	return info, found, r.Err
}

func (r *Run) Glob(uri string) (int, error) { return len(r.matching(uri)), r.Err }

func (r *Run) List(uri string) ([]workflowdef.FileInfo, error) { return r.matching(uri + "/*"), r.Err }

func (r *Run) matching(pattern string) []workflowdef.FileInfo {
	var found []workflowdef.FileInfo
	for uri, info := range r.entries() {
		if matches, _ := path.Match(pattern, uri); matches {
			found = append(found, info)
		}
	}
	return found
}

func (r *Run) entries() map[string]workflowdef.FileInfo {
	entries := map[string]workflowdef.FileInfo{}
	for uri, size := range r.Files {
		entries[uri] = workflowdef.FileInfo{Size: size, BlockSize: BlockSize}
		for strings.Contains(uri, "/") {
			uri = uri[:strings.LastIndex(uri, "/")]
			entries[uri] = workflowdef.FileInfo{Dir: true}
		}
	}
	return entries
}
