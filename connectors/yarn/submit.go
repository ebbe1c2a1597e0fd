package yarn

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
)

// Submission describes an application and its master's container.
type Submission struct {
	ID, Name, Type, Queue string
	Tags                  []string
	MemoryMB, VCores      int
	Priority              int
	MaxAttempts           int
	ViewACL, ModifyACL    string
	// Command is run by a shell, so it must hold nothing of a user's.
	Command string
	// Resources are linked into the working directory under their keys.
	Resources map[string]Resource
}

// Resource is a file that YARN brings to a container. YARN refuses one that has
// changed since Modified.
type Resource struct {
	URI string `json:"resource"`
	// Type is FILE, or ARCHIVE for what is to be unpacked.
	Type string `json:"type"`
	// Visibility is PRIVATE, for a cache that serves all of a user's
	// applications, or APPLICATION.
	Visibility string `json:"visibility"`
	Size       int64  `json:"size"`
	Modified   int64  `json:"timestamp"` // in Unix milliseconds
}

// NewApplication reserves an application id.
func (c *Client) NewApplication(ctx context.Context, user string) (string, error) {
	var answer struct {
		ID string `json:"application-id"`
	}
	err := c.manager(ctx, request{method: http.MethodPost, path: "/apps/new-application", user: user, answer: &answer})
	if err == nil && answer.ID == "" {
		err = errors.New("the ResourceManager gave no application id")
	}
	return answer.ID, err
}

// Submit starts an application. Submitting an id that the ResourceManager
// remembers succeeds and does nothing, so callers store the id first.
func (c *Client) Submit(ctx context.Context, user string, s Submission) error {
	type object = map[string]any
	container := object{
		"commands":        object{"command": s.Command},
		"local-resources": entries(s.Resources),
	}
	acls := map[string]string{"VIEW_APP": s.ViewACL, "MODIFY_APP": s.ModifyACL}
	maps.DeleteFunc(acls, func(_, acl string) bool { return acl == "" })
	if len(acls) > 0 {
		container["application-acls"] = entries(acls)
	}
	return c.manager(ctx, request{method: http.MethodPost, path: "/apps", user: user, body: object{
		"application-id":              s.ID,
		"application-name":            s.Name,
		"application-type":            s.Type,
		"application-tags":            object{"tag": s.Tags},
		"queue":                       s.Queue,
		"priority":                    s.Priority,
		"max-app-attempts":            s.MaxAttempts,
		"resource":                    object{"memory": s.MemoryMB, "vCores": s.VCores},
		"cancel-tokens-when-complete": false,
		"am-container-spec":           container,
	}})
}

// entries writes a map as JAXB does, which reads a key only before its value.
func entries[V any](m map[string]V) any {
	type entry struct {
		Key   string `json:"key"`
		Value V      `json:"value"`
	}
	list := make([]entry, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		list = append(list, entry{key, m[key]})
	}
	return map[string]any{"entry": list}
}
