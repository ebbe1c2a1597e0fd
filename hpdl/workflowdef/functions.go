package workflowdef

import (
	"encoding/json"
	"strings"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/el"
)

// The group of the task counters, as RECORDS names it and as Hadoop 2 and 3 do.
const (
	oldTaskCounters = "org.apache.hadoop.mapred.Task$Counter"
	taskCounters    = "org.apache.hadoop.mapreduce.TaskCounter"
)

var constants = el.Sizes(map[string]any{
	"RECORDS":    oldTaskCounters,
	"MAP_IN":     "MAP_INPUT_RECORDS",
	"MAP_OUT":    "MAP_OUTPUT_RECORDS",
	"REDUCE_IN":  "REDUCE_INPUT_RECORDS",
	"REDUCE_OUT": "REDUCE_OUTPUT_RECORDS",
	"GROUPS":     "REDUCE_INPUT_GROUPS",
})

var functions = el.Basic(map[string]el.Function{
	"wf:id":      ofJob(func(j *Job) any { return j.ID }),
	"wf:name":    ofJob(func(j *Job) any { return j.Name }),
	"wf:appPath": ofJob(func(j *Job) any { return j.AppPath }),
	"wf:user":    ofJob(func(j *Job) any { return j.User }),
	"wf:group":   ofJob(func(j *Job) any { return orNull(j.Group) }),
	"wf:run":     ofJob(func(j *Job) any { return j.Run }),
	"wf:conf":    ofText((*env).conf),

	"wf:callback": ofText(func(e *env, stateVar string) (any, error) { return e.run.Callback(stateVar) }),
	"wf:lastErrorNode": {Call: func(e el.Env, _ el.Args) (any, error) {
		name, err := e.(*env).run.LastErrorNode()
		return orNull(name), err
	}},
	"wf:transition":           ofNode(func(n NodeState) any { return orNull(n.Transition) }),
	"wf:errorCode":            ofNode(func(n NodeState) any { return orNull(n.ErrorCode) }),
	"wf:errorMessage":         ofNode(func(n NodeState) any { return orNull(n.ErrorMessage) }),
	"wf:actionExternalId":     ofNode(func(n NodeState) any { return orNull(n.ExternalID) }),
	"wf:actionExternalStatus": ofNode(func(n NodeState) any { return orNull(n.ExternalStatus) }),
	"wf:actionTrackerUri":     ofNode(func(n NodeState) any { return orNull(n.TrackerURI) }),
	"wf:actionData":           ofNode(actionData),

	"fs:exists": ofPath(func(e *env, uri string) (any, error) {
		matches, err := e.run.Glob(uri)
		return matches > 0, err
	}),
	"fs:isDir":     ofFile(false, func(f FileInfo) any { return f.Dir }),
	"fs:fileSize":  ofFile(-1, func(f FileInfo) any { return f.Size }),
	"fs:blockSize": ofFile(-1, func(f FileInfo) any { return f.BlockSize }),
	"fs:dirSize":   ofPath(dirSize),
	"hcat:exists":  ofPath(func(e *env, uri string) (any, error) { return e.run.PartitionExists(uri) }),

	"hadoop:counters": ofText(counters),
	"hadoop:conf": {Params: []el.Type{el.String, el.String}, Call: func(e el.Env, args el.Args) (any, error) {
		return e.(*env).run.HadoopConf(args.String(0), args.String(1))
	}},
})

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func ofJob(get func(*Job) any) el.Function {
	return el.Function{Call: func(e el.Env, _ el.Args) (any, error) { return get(&e.(*env).job), nil }}
}

func ofText(call func(*env, string) (any, error)) el.Function {
	return el.Function{
		Params: []el.Type{el.String},
		Call:   func(e el.Env, args el.Args) (any, error) { return call(e.(*env), args.String(0)) },
	}
}

// ofNode makes a function of a node, which sees no state if the node has not run.
func ofNode(get func(NodeState) any) el.Function {
	return ofText(func(e *env, name string) (any, error) {
		state, err := e.run.Node(name)
		return get(state), err
	})
}

func ofPath(call func(*env, string) (any, error)) el.Function {
	return ofText(func(e *env, uri string) (any, error) {
		if uri == "" {
			return nil, el.Errorf("the path is empty")
		}
		return call(e, uri)
	})
}

func ofFile(absent any, get func(FileInfo) any) el.Function {
	return ofPath(func(e *env, uri string) (any, error) {
		info, found, err := e.run.Stat(uri)
		if !found {
			return absent, err
		}
		return get(info), err
	})
}

// dirSize adds up the files that lie directly in a directory.
func dirSize(e *env, uri string) (any, error) {
	if info, found, err := e.run.Stat(uri); err != nil || !found || !info.Dir {
		return -1, err
	}
	entries, err := e.run.List(uri)
	var size int64
	for _, entry := range entries {
		if !entry.Dir {
			size += entry.Size
		}
	}
	return size, err
}

func actionData(n NodeState) any {
	data := make(map[string]any, len(n.Data))
	for name, value := range n.Data {
		data[name] = value
	}
	return data
}

// counters fails if a node has none at all. As in Oozie, one that its job never raised is null.
func counters(e *env, name string) (any, error) {
	state, err := e.run.Node(name)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(state.Stats))
	decoder.UseNumber()
	var groups map[string]any
	if decoder.Decode(&groups) != nil || len(groups) == 0 {
		return nil, el.Errorf("node %s has no Hadoop counters: it ran no map-reduce job to success, or the job's log says why they could not be fetched", diag.Quote(name))
	}
	convertNumbers(groups)
	if groups[oldTaskCounters] == nil && groups[taskCounters] != nil {
		groups[oldTaskCounters] = groups[taskCounters]
	}
	return groups, nil
}

// convertNumbers keeps counters whole; JSON's usual float64 would print as 1.0E7.
func convertNumbers(object map[string]any) {
	for key, value := range object {
		switch value := value.(type) {
		case map[string]any:
			convertNumbers(value)
		case json.Number:
			var err error
			object[key], err = value.Int64()
			if err != nil {
				object[key], _ = value.Float64()
			}
		}
	}
}
