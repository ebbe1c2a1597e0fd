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
func (g *Grammar) versionHint(s *schema, rule string, has func(*model) bool) string {
	hint := ""
	for _, version := range s.versions {
		if other := g.schemas()[s.uri+":"+version]; other != s && has(other.model(rule)) {
			hint = "it needs the schema " + diag.Quote(other.namespace())
			if version > s.version {
				break
			}
		}
	}
	return hint
}

// rootHint gives the likely fix for an element that is no root of its namespace.
func (g *Grammar) rootHint(el *etree.Element) string {
	namespace := el.NamespaceURI()
	if hint := diag.Pasted(namespace); hint != "" {
		return hint
	}
	var homes, tags []string
	for _, name := range slices.Sorted(maps.Keys(g.schemas())) {
		s := g.schemas()[name]
		// The first workflow schema has an action that has since got a language of its own, whose name sorts earlier.
		movedOut := len(homes) > 0 && g.schemas()[homes[0]].language != s.language
		if s.hasRoot(el.Tag) && !movedOut {
			homes = append(homes, name)
		}
		for _, root := range s.model("roots").states {
			tags = append(tags, root.tag)
		}
	}
	if len(homes) == 0 {
		return diag.Hint(el.Tag, tags)
	}
	newest := g.schemas()[homes[len(homes)-1]]
	if strings.HasPrefix(namespace, newest.uri+":") {
		return "the versions are " + strings.Join(newest.versions, ", ")
	}
	return "write `" + strings.TrimSuffix("xmlns:"+el.Space, ":") + `="` + newest.namespace() + "\"`"
}
