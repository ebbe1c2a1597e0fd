package secret

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/props"
	"github.com/howdah/howdah/hpdl/xmldoc"
)

// argumentTags are the elements that hold one argument or variable of a program.
var argumentTags = []string{"arg", "argument", "args", "param", "env-var", "env", "java-opt"}

var (
	xmlStart      = regexp.MustCompile(`^\x{FEFF}?\s*<[?!\pL]`)
	attribute     = regexp.MustCompile(`([\w:.-]+)\s*=\s*("[^"]*"|'[^']*')`)
	wellFormedTag = regexp.MustCompile(`^[?/]?[\w:.-]+(\s+` + attribute.String() + `)*\s*[/?]?$`)
	// label is the name of a property, a variable or an element.
	label = regexp.MustCompile(`([\w.-]+)\s*[=:<>"]`)
)

// maxDepth bounds XML within XML, each level of which is read again.
const maxDepth = 3

func (f field) isXML() bool {
	return f.depth < maxDepth && strings.Contains(f.text, "<") && xmlStart.MatchString(f.text)
}

// InElement returns the secrets in an action's evaluated XML.
func (e Elements) InElement(root *etree.Element) []string {
	secrets := e.Texts(root)
	previous := ""
	xmldoc.Walk(root, func(el *etree.Element) {
		f := field{name: cmp.Or(el.SelectAttrValue("name", ""), el.Tag), text: xmldoc.Trim(el.Text())}
		if el.Tag == "value" && el.Parent() != nil {
			f.name = xmldoc.Text(el.Parent(), "name")
		}
		f.isArgument = slices.Contains(argumentTags, el.Tag)
		f.previous = previous
		previous = f.text
		secrets = append(secrets, f.secrets()...)
		for _, attr := range el.Attr {
			secrets = append(secrets, Find(attr.Value)...)
		}
	})
	return secrets
}

// InDefinition returns the secrets that a definition spells out, and the
// properties that it uses as secrets, as in <password>${login}</password>.
func (e Elements) InDefinition(text string, conf props.Map) []string {
	return field{text: text, elements: e}.secretsInXML(conf)
}

func (f field) secretsInXML(conf props.Map) (secrets []string) {
	if !mayHold(f.text) && !f.elements.mayBeIn(f.text) {
		return nil
	}
	for _, p := range f.pieces() {
		if p.isComment {
			continue
		}
		secrets = append(secrets, p.secrets()...)
		if name, ok := strings.CutPrefix(p.text, "${"); ok {
			p.text = conf[strings.TrimSuffix(name, "}")]
			secrets = append(secrets, p.secrets()...)
		}
	}
	return secrets
}

// piece is an element's text, an attribute's value or a comment, and where it is written.
type piece struct {
	field
	at span
	// escape writes a new text in its place.
	escape    func(string) string
	isComment bool
}

func (m *Masker) xml(f field) string {
	text := f.text
	if !mayHold(text) && !f.elements.mayBeIn(text) && len(m.occurrences(text)) == 0 && !strings.ContainsAny(text, "&"+Cut) {
		return text
	}
	all := f.pieces()
	for _, p := range all {
		if !p.isComment {
			m.Learn(p.secrets()...)
		}
	}
	var out strings.Builder
	done := 0
	for _, p := range all {
		masked := m.piece(p)
		if masked != p.text {
			out.WriteString(text[done:p.at.start])
			out.WriteString(p.escape(masked))
			done = p.at.end
		}
	}
	text = out.String() + text[done:]
	// In a text that only looks like XML, a secret may be anywhere. A plain word may be a tag, though.
	return hide(text, slices.DeleteFunc(m.occurrences(text), func(s span) bool { return isWord(s.in(text)) }))
}

func (m *Masker) piece(p piece) string {
	if !p.isComment {
		return m.field(p.field)
	}
	// A comment may hold a password that was once in use, in any form.
	labels := label.FindAllStringSubmatch(p.text, -1)
	if len(spans(p.text)) > 0 || slices.ContainsFunc(labels, func(match []string) bool { return IsName(match[1]) }) {
		return Mask + strings.Repeat("\n", strings.Count(p.text, "\n"))
	}
	return hide(p.text, m.occurrences(p.text))
}

// scanner finds the pieces of XML. Unlike a parser it takes any text, and tells where each piece is.
type scanner struct {
	text     string
	depth    int
	elements Elements
	pieces   []piece
	open     []openElement
	// previous is the last text of an element.
	previous string
}

type openElement struct {
	tag string
	// name is the element's attribute of that name, or else its tag.
	name string
	// property is the text of its <name>, and values are the indexes of the pieces of its <value>.
	property string
	values   []int
	// declared names the secret elements of the action that this one is, or lies in.
	declared []string
}

func (f field) pieces() []piece {
	text := f.text
	s := scanner{text: text, depth: f.depth + 1, elements: f.elements, open: []openElement{{}}}
	for at := 0; at < len(text); {
		var end int
		rest := text[at:]
		switch {
		case strings.HasPrefix(rest, "<!--"):
			end = s.find("-->", at+len("<!--"))
			p := s.piece(at+len("<!--"), end, verbatim)
			p.isComment = true
			s.pieces = append(s.pieces, p)
			at = end + len("-->")
		case strings.HasPrefix(rest, "<![CDATA["):
			end = s.find("]]>", at)
			s.content(s.piece(at+len("<![CDATA["), end, verbatim))
			at = end + len("]]>")
		case rest[0] == '<':
			at = s.tag(at)
		default:
			end = s.find("<", at)
			p := s.piece(at, end, escapeXMLText)
			p.text = html.UnescapeString(p.text)
			s.content(p)
			at = end
		}
	}
	return s.pieces
}

func verbatim(text string) string { return text }

// find returns where a mark next begins, or the end of the text.
func (s *scanner) find(mark string, from int) int {
	if i := strings.Index(s.text[from:], mark); i >= 0 {
		return from + i
	}
	return len(s.text)
}

// piece leaves out the white space around a text.
func (s *scanner) piece(start, end int, escape func(string) string) piece {
	text := strings.TrimSpace(s.text[start:end])
	start += strings.Index(s.text[start:end], text)
	return piece{field: field{text: text, depth: s.depth, elements: s.elements}, at: span{start: start, end: start + len(text)}, escape: escape}
}

// content adds text to the innermost element.
func (s *scanner) content(p piece) {
	if p.text == "" {
		return
	}
	el := s.open[len(s.open)-1]
	parent := &s.open[max(len(s.open)-2, 0)]
	p.name = el.name
	p.isArgument = slices.Contains(argumentTags, el.tag)
	p.isDeclared = slices.Contains(el.declared, el.tag)
	p.previous = s.previous
	s.previous = p.text
	switch el.tag {
	case "name":
		parent.property = p.text
		for _, i := range parent.values {
			s.pieces[i].name = p.text
		}
		parent.values = nil
		if parent.tag == "property" {
			return
		}
	case "value":
		p.name = parent.property
		parent.values = append(parent.values, len(s.pieces))
	}
	s.pieces = append(s.pieces, p)
}

// tag reads the tag that begins at a place, and returns where it ends.
func (s *scanner) tag(start int) int {
	end := start
	for end < len(s.text) && s.text[end] != '>' {
		if c := s.text[end]; (c == '"' || c == '\'') && strings.HasSuffix(strings.TrimSpace(s.text[start:end]), "=") {
			end = s.find(string(c), end+1)
		}
		end = min(end+1, len(s.text))
	}
	inner := s.text[start+1 : end]
	if strings.ContainsAny(inner, "=@ \n") && !wellFormedTag.MatchString(inner) {
		s.pieces = append(s.pieces, s.piece(start+1, end, verbatim))
		return end + 1
	}
	if strings.HasPrefix(inner, "/") {
		s.open = s.open[:max(len(s.open)-1, 1)]
		return end + 1
	}
	tag := inner
	if i := strings.IndexAny(inner, " \t\r\n"); i >= 0 {
		tag = inner[:i]
	}
	tag = tag[strings.LastIndex(tag, ":")+1:]
	el := openElement{tag: tag, name: tag, declared: s.open[len(s.open)-1].declared}
	if el.declared == nil {
		el.declared = s.elements[tag]
	}
	if strings.Contains(inner, "=") {
		el.name = cmp.Or(s.attributes(start, end), tag)
	}
	if !strings.HasSuffix(inner, "/") && !strings.HasSuffix(inner, "?") {
		s.open = append(s.open, el)
	}
	return end + 1
}

// attributes adds a tag's attributes, and returns the one called name.
func (s *scanner) attributes(start, end int) (name string) {
	for _, at := range attribute.FindAllStringSubmatchIndex(s.text[start:end], -1) {
		p := s.piece(start+at[4]+1, start+at[5]-1, escapeXML)
		p.name = s.text[start+at[2] : start+at[3]]
		p.text = html.UnescapeString(p.text)
		if p.name == "name" {
			name = p.text
		}
		if !strings.HasPrefix(p.name, "xmlns") {
			s.pieces = append(s.pieces, p)
		}
	}
	return name
}
