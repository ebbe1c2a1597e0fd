package props

import (
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

const codeBadFile = "E0700"

// ParseXML reads a Hadoop configuration file. As in Oozie, values keep their
// blanks, a property with an empty value is dropped, and includes are refused.
func ParseXML(file string, data []byte) (Map, error) {
	doc, problems := xmldoc.Parse(file, data)
	if doc == nil {
		return nil, problems.Err()
	}
	m := Map{}
	var read func(configuration *etree.Element)
	read = func(configuration *etree.Element) {
		for child := range configuration.ChildElementsSeq() {
			switch child.Tag {
			case "configuration":
				read(child)
			case "property":
				name, value := xmldoc.Text(child, "name"), child.SelectElement("value").NotNil().Text()
				if name != "" && value != "" {
					m[name] = value
				}
			default:
				problems.Add(doc.Position(child), codeBadFile, "expected `<property>`, found "+xmldoc.Tag(child),
					diag.Hint(child.Tag, []string{"property"}))
			}
		}
	}
	if doc.Root.Tag == "configuration" {
		read(doc.Root)
	} else {
		problems.Add(doc.Position(doc.Root), codeBadFile, "expected `<configuration>`, found "+xmldoc.Tag(doc.Root), "")
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return m, nil
}

// FromElement reads a definition's <configuration>, which may be nil. As in
// Oozie, values are trimmed, and a property whose value is then empty is dropped.
func FromElement(configuration *etree.Element) Map {
	m := Map{}
	for property := range configuration.NotNil().SelectElementsSeq("property") {
		if name, value := xmldoc.Text(property, "name"), xmldoc.Text(property, "value"); name != "" && value != "" {
			m[name] = value
		}
	}
	return m
}

// XML writes the properties as a Hadoop configuration, sorted by name, in the
// layout of the conf field of Oozie's API.
func (m Map) XML() string { return m.OrderedXML(m.Names()) }

// OrderedXML is XML with the properties in the order of names, which lists them all.
func (m Map) OrderedXML(names []string) string {
	if len(m) == 0 {
		return "<configuration />"
	}
	var out strings.Builder
	out.WriteString("<configuration>\r\n")
	for _, name := range names {
		out.WriteString("  <property>\r\n    <name>" + xmldoc.Escape(name) + "</name>\r\n")
		out.WriteString("    <value>" + xmldoc.Escape(m[name]) + "</value>\r\n  </property>\r\n")
	}
	out.WriteString("</configuration>")
	return out.String()
}
