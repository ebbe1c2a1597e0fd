package grammar

import (
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
)

// versionHint names the nearest version of a schema in which a rule has what
// this one lacks, or returns "".
func versionHint(s *schema, rule string, has func(*model) bool) string {
	hint := ""
	for _, version := range s.versions {
		if other := schemas()[s.uri+":"+version]; other != s && has(other.model(rule)) {
			hint = "it needs the schema " + diag.Quote(other.namespace())
			if version > s.version {
				break
			}
		}
	}
	return hint
}

// rootHint gives the likely fix for an element that is no root of its namespace.
func rootHint(el *etree.Element) string {
	namespace := el.NamespaceURI()
	if hint := diag.Pasted(namespace); hint != "" {
		return hint
	}
	var homes, tags []string
	for _, name := range slices.Sorted(maps.Keys(schemas())) {
		s := schemas()[name]
		// The first workflow schema had an <ssh>, which has since moved out.
		if s.hasRoot(el.Tag) && (el.Tag != "ssh" || strings.Contains(name, "ssh")) {
			homes = append(homes, name)
		}
		for _, root := range s.model("roots").states {
			tags = append(tags, root.tag)
		}
	}
	if len(homes) == 0 {
		return diag.Hint(el.Tag, tags)
	}
	newest := schemas()[homes[len(homes)-1]]
	if strings.HasPrefix(namespace, newest.uri+":") {
		return "the versions are " + strings.Join(newest.versions, ", ")
	}
	return "write `" + strings.TrimSuffix("xmlns:"+el.Space, ":") + `="` + newest.namespace() + "\"`"
}
