// Package props reads, writes and expands job properties.
package props

import (
	"maps"
	"slices"
	"strings"

	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Map is a set of properties: a job's, or an action's configuration.
type Map map[string]string

// Names returns the properties' names, sorted.
func (m Map) Names() []string { return slices.Sorted(maps.Keys(m)) }

// Bool reads a property as Hadoop does: "true" or "false" in any case, and
// fallback for anything else.
func (m Map) Bool(name string, fallback bool) bool {
	switch strings.ToLower(xmldoc.Trim(m[name])) {
	case "true":
		return true
	case "false":
		return false
	}
	return fallback
}

// Merge returns a new Map in which each layer overrides those before it.
func Merge(layers ...Map) Map {
	merged := Map{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

// Defined returns a copy without the empty properties. Oozie loses those
// whenever it passes properties on as XML, so it treats them as undefined.
func (m Map) Defined() Map {
	defined := Merge(m)
	maps.DeleteFunc(defined, func(_, value string) bool { return value == "" })
	return defined
}

// SplitList returns the items of a list with commas, trimmed and without the empty ones.
func SplitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}
