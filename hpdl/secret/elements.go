package secret

import (
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/xmldoc"
)

// Elements names, by an action's element, the elements within it whose text is a secret
// whatever they are called. The action types declare them.
type Elements map[string][]string

// Texts returns the texts of an evaluated action's secret elements.
func (e Elements) Texts(action *etree.Element) (texts []string) {
	for _, tag := range e[action.Tag] {
		for _, element := range action.FindElements(".//" + tag) {
			texts = append(texts, xmldoc.Trim(element.Text()))
		}
	}
	return texts
}

// mayBeIn is a quick test of whether a text could have one of the elements.
func (e Elements) mayBeIn(text string) bool {
	for action := range e {
		if strings.Contains(text, action) {
			return true
		}
	}
	return false
}
