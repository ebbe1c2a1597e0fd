package grammar

import (
	_ "embed"
	"maps"
	"regexp"
	"strings"
	"sync"
)

//go:embed rules.txt
var rulesText string

// language is one section of rules.txt.
type language struct {
	uri      string
	versions []string
	rules    map[string]string
}

// schema is one version of a language.
type schema struct {
	*language
	version string
	models  sync.Map // by rule; made on first use, to keep the CLI's start quick
}

func (s *schema) namespace() string { return s.uri + ":" + s.version }

// model returns what an element of a rule or type may hold.
func (s *schema) model(rule string) *model {
	if made, ok := s.models.Load(rule); ok {
		return made.(*model)
	}
	made := compile(s, rule)
	s.models.Store(rule, made)
	return made
}

func (s *schema) hasRoot(tag string) bool { return s.model("roots").find(tag) != nil }

// runsInWorkflow reports whether the schema's roots may stand for an action.
func (s *schema) runsInWorkflow() bool {
	return s.uri != "uri:oozie:coordinator" && s.uri != "uri:oozie:bundle"
}

// Grammar is a set of languages.
type Grammar struct {
	// schemas holds every schema by its namespace. The rules are read on first use.
	schemas func() map[string]*schema
}

// Core is the grammar of rules.txt alone, which is all that coordinators and bundles need.
var Core = New()

// New returns the grammar of rules.txt and of more languages in its notation, which may use its shared rules.
func New(languages ...string) *Grammar {
	text := rulesText + "\n" + strings.Join(languages, "\n")
	return &Grammar{schemas: sync.OnceValue(func() map[string]*schema { return readSchemas(text) })}
}

var continuation = regexp.MustCompile(`\n +`)

func readSchemas(text string) map[string]*schema {
	all := map[string]*schema{}
	shared := map[string]string{}
	rules := shared
	for line := range strings.Lines(continuation.ReplaceAllString(text, " ")) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "language":
			rules = maps.Clone(shared)
			l := &language{uri: words[1], versions: words[2:], rules: rules}
			for _, version := range l.versions {
				s := &schema{language: l, version: version}
				all[s.namespace()] = s
			}
		default:
			rules[words[0]] = strings.Join(words[2:], " ")
		}
	}
	return all
}
