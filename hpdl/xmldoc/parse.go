// Package xmldoc reads XML as people save it into etree elements, and keeps
// each element's place in its file.
package xmldoc

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/beevik/etree"

	"github.com/howdah/howdah/hpdl/diag"
)

// The limits on a document. Parse refuses one as soon as it passes any.
const (
	MaxSize       = 8 << 20
	MaxDepth      = 256
	MaxElements   = 500_000
	MaxAttributes = 100
)

// Oozie checks a definition's schema while it first reads it, so XML that is
// not well-formed has the code of a schema error.
const (
	codeMalformed = "E0701"
	codeTooLarge  = "E0736"
)

// Document is a parsed file, without its comments. Nothing may change it.
type Document struct {
	Root *etree.Element
	// Text is the file in UTF-8. Parsing it gives the same document.
	Text string

	file   string
	places map[*etree.Element]place
}

type place struct{ line, column int32 }

// Position returns where an element starts. For an element that is not the
// document's own, such as a copy, it has only the file.
func (d *Document) Position(el *etree.Element) diag.Position {
	at := d.places[el]
	return diag.Position{File: d.file, Line: int(at.line), Column: int(at.column)}
}

// Parse reads a document; file only names it in positions. The document is nil
// if any problem is an error. A DOCTYPE is refused, so no entity is ever read.
func Parse(file string, data []byte) (*Document, diag.Problems) {
	text, problems := decode(file, data)
	if problems.Err() != nil {
		return nil, problems
	}
	p := parser{
		doc:    &Document{Text: text, file: file, places: map[*etree.Element]place{}},
		cursor: place{1, 1},
	}
	if problem := p.parse(); problem != nil {
		return nil, append(problems, *problem)
	}
	// Only comments can still hold bytes that are not UTF-8.
	p.doc.Text = strings.ToValidUTF8(text, "\uFFFD")
	return p.doc, problems
}

// parser builds the tree from tokens, because etree's reader keeps no positions.
type parser struct {
	doc    *Document
	open   *etree.Element
	depth  int
	offset int // of cursor, in doc.Text
	cursor place
}

func (p *parser) parse() *diag.Problem {
	text := p.doc.Text
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.RawToken()
		source := text[start:decoder.InputOffset()]
		p.advance(start)
		if errors.Is(err, io.EOF) {
			return p.finish()
		} else if err != nil {
			return p.syntaxProblem(err, source)
		}
		if problem := p.take(token, source); problem != nil {
			return problem
		}
	}
}

func (p *parser) take(token xml.Token, source string) *diag.Problem {
	switch token := token.(type) {
	case xml.StartElement:
		return p.start(token)
	case xml.EndElement:
		name := strings.TrimPrefix(token.Name.Space+":"+token.Name.Local, ":")
		if p.open == nil {
			return p.problem(diag.Quote("</"+name+">")+" closes nothing", "")
		}
		if name != p.open.FullTag() {
			return p.problem(fmt.Sprintf("found %s while %s of line %d is open",
				diag.Quote("</"+name+">"), Tag(p.open), p.doc.places[p.open].line), diag.Pasted(name))
		}
		p.open, p.depth = p.open.Parent(), p.depth-1
	case xml.CharData:
		switch {
		case p.open == nil && Trim(source) != "":
			p.advance(p.offset + strings.Index(source, Trim(source)))
			return p.problem("text outside the root element: "+diag.Quote(Trim(source)), diag.Pasted(source))
		case p.open == nil:
		case strings.HasPrefix(source, "<![CDATA["):
			p.open.CreateCData(string(token))
		default:
			p.open.CreateText(string(token))
		}
	case xml.Directive:
		if hint := diag.Pasted(source[:min(len(source), len("<!–"))]); hint != "" {
			return p.problem("a comment starts with `<!--`", hint)
		}
		return p.problem("a DOCTYPE or other declaration is not allowed", "remove it, and write its entities out")
	}
	return nil
}

// attributeBlanks does what XML asks of a parser for attribute values.
var attributeBlanks = strings.NewReplacer("\n", " ", "\t", " ")

func (p *parser) start(token xml.StartElement) *diag.Problem {
	switch {
	case p.depth == MaxDepth:
		return p.problem(fmt.Sprintf("elements are nested more than %d deep", MaxDepth), "")
	case len(p.doc.places) == MaxElements:
		return p.problem(fmt.Sprintf("the file has more than %d elements", MaxElements), "")
	case len(token.Attr) > MaxAttributes:
		return p.problem(fmt.Sprintf("an element has more than %d attributes", MaxAttributes), "")
	case p.open == nil && p.doc.Root != nil:
		return p.problem("a second root element follows "+Tag(p.doc.Root), "")
	}
	el := etree.NewElement("")
	el.Space, el.Tag = token.Name.Space, token.Name.Local
	if p.open == nil {
		p.doc.Root = el
	} else {
		p.open.AddChild(el)
	}
	p.doc.places[el] = p.cursor
	p.open, p.depth = el, p.depth+1

	for i, attr := range token.Attr {
		name := strings.TrimPrefix(attr.Name.Space+":"+attr.Name.Local, ":")
		el.CreateAttr(name, attributeBlanks.Replace(attr.Value))
		if len(el.Attr) == i {
			return p.problem(fmt.Sprintf("%s has the attribute %s twice", Tag(el), diag.Quote(name)), "")
		}
	}
	if el.Space != "" && el.NamespaceURI() == "" {
		return p.problem("the prefix of "+Tag(el)+" is not declared", "add "+diag.Quote("xmlns:"+el.Space+`="…"`))
	}
	return nil
}

func (p *parser) finish() *diag.Problem {
	switch {
	case p.open != nil:
		p.cursor = p.doc.places[p.open]
		return p.problem(Tag(p.open)+" is never closed", "")
	case p.doc.Root == nil:
		return p.problem("the file has no XML element", "")
	}
	return nil
}

// syntaxProblem explains the decoder's error in the token whose source it has read so far.
func (p *parser) syntaxProblem(err error, source string) *diag.Problem {
	message := strings.TrimPrefix(err.Error(), "xml: ")
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		message = syntax.Msg
	}
	start, end := p.offset, p.offset+len(source)
	for end < len(p.doc.Text) && !utf8.RuneStart(p.doc.Text[end]) {
		end++
	}
	source = p.doc.Text[start:end]
	if bad := InvalidUTF8(source); bad >= 0 {
		p.advance(start + bad)
		return p.problem(fmt.Sprintf("the byte 0x%02X is not UTF-8", source[bad]),
			"save the file as UTF-8, or name its encoding in `<?xml version=\"1.0\" encoding=\"…\"?>`")
	}
	p.advance(max(start, end-1))
	hint := ""
	switch {
	case strings.Contains(message, "entity"):
		hint = "write `&amp;` for `&`"
	case strings.HasPrefix(source, "<"):
		hint = diag.Pasted(p.doc.Text[start:min(end+utf8.UTFMax, len(p.doc.Text))])
		if hint == "" && strings.Contains(message, "<") {
			hint = "write `&lt;` for `<`"
		}
	}
	if len(message) > 200 {
		message = strings.ToValidUTF8(message[:200], "") + "…"
	}
	return p.problem("not well-formed XML: "+message, hint)
}

func (p *parser) problem(message, hint string) *diag.Problem {
	at := diag.Position{File: p.doc.file, Line: int(p.cursor.line), Column: int(p.cursor.column)}
	return &diag.Problem{Position: at, Code: codeMalformed, Message: message, Hint: hint}
}

// advance moves the cursor forward to a byte offset.
func (p *parser) advance(to int) {
	for text := p.doc.Text; p.offset < to; p.offset++ {
		c := text[p.offset]
		switch {
		case c == '\n', c == '\r' && !strings.HasPrefix(text[p.offset+1:], "\n"):
			p.cursor = place{p.cursor.line + 1, 1}
		case utf8.RuneStart(c):
			p.cursor.column++
		}
	}
}
