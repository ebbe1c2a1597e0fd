package el

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/howdah/howdah/hpdl/diag"
)

// part is a stretch of literal text, and the expression after it, if any.
type part struct {
	literal string
	source  string // with ${ and }
	root    *node
	calls   []*node
}

// node is an operator with its operands, or one of the forms below.
type node struct {
	op       string
	name     string // of a variable or a function
	value    any    // of a constant
	operands []*node
	source   string
}

const (
	opConstant = "constant"
	opVariable = "variable"
	opCall     = "call"
	opIndex    = "index"
	opList     = "list"
	opMap      = "map" // keys and values take turns
	opNegate   = "negate"
)

// parts parses text one expression at a time. It stops at the first error.
func parts(text string, inMarkup bool) iter.Seq2[*part, error] {
	return func(yield func(*part, error) bool) {
		for rest := text; rest != ""; {
			next := &part{}
			var err error
			at := strings.Index(rest, "${")
			switch {
			case at < 0:
				next.literal, rest = rest, ""
			case at > 0 && rest[at-1] == '\\':
				next.literal, rest = rest[:at-1]+"${", rest[at+2:]
			default:
				next.literal = rest[:at]
				err = next.parse(rest[at:], inMarkup)
				rest = rest[at+len(next.source):]
			}
			if !yield(next, err) || err != nil {
				return
			}
		}
	}
}

// parse reads the expression with which source starts.
func (p *part) parse(source string, inMarkup bool) error {
	parser := parser{part: p, scanner: scanner{source: source, offset: len("${"), inMarkup: inMarkup}}
	parser.advance()
	p.root = parser.expression()
	if !parser.at("}") {
		parser.unexpected("`}`")
	}
	if parser.err != nil {
		p.source = source
		if end := strings.IndexByte(source[parser.scanner.offset-1:], '}'); end >= 0 {
			p.source = source[:parser.scanner.offset+end]
		}
		return p.locate(parser.err)
	}
	p.source = source[:parser.token.end]
	return nil
}

// locate names the expression in an error.
func (p *part) locate(err error) error {
	where := diag.Quote(strings.Join(strings.Fields(p.source[:min(len(p.source), 1024)]), " "))
	if coded, ok := errors.AsType[*diag.Error](err); ok && coded.Code == Code {
		return Errorf("in %s: %s", where, coded.Message)
	}
	return fmt.Errorf("evaluating %s: %w", where, err)
}

// parser descends recursively. After an error it sees only the end of the
// text, so that its methods need not pass errors up.
type parser struct {
	part          *part
	scanner       scanner
	token         token
	previousEnd   int
	tokens, depth int
	err           error
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.token = token{start: p.previousEnd}
}

func (p *parser) advance() {
	if p.err != nil {
		return
	}
	p.previousEnd = p.token.end
	var err error
	p.token, err = p.scanner.next()
	if err != nil {
		p.fail(err)
		return
	}
	p.tokens++
	if p.tokens > MaxTokens {
		p.fail(Errorf("the expression has more than %d parts", MaxTokens))
	}
}

func (p *parser) at(operator string) bool {
	return p.token.kind == operatorToken && p.token.text == operator
}

func (p *parser) accept(operator string) bool {
	found := p.at(operator)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(operator string) {
	if !p.accept(operator) {
		p.unexpected(diag.Quote(operator))
	}
}

func (p *parser) unexpected(wanted string) {
	found, hint := "the end of the text", ""
	if p.token.kind != endOfText {
		found = diag.Quote(p.scanner.source[p.token.start:p.token.end])
	}
	switch {
	case p.at(":"):
		hint = "a call needs brackets, as in `wf:id()`"
	case p.at("{") && strings.HasSuffix(p.scanner.source[:p.token.start], "$"):
		hint = "inside `${…}`, write a variable without another `${…}`"
	case wanted == "`:`" && len(p.part.calls) > 0:
		hint = "`a : f()` reads as a call of `a:f`, so write `(a) : f()`"
	}
	p.fail(mistake("expected "+wanted+", found "+found, hint))
}

// finish makes the node whose source runs from start to the last token taken.
func (p *parser) finish(start int, op string, operands ...*node) *node {
	return &node{op: op, operands: operands, source: p.scanner.source[start:max(start, p.previousEnd)]}
}

func (p *parser) expression() *node {
	start := p.token.start
	n := p.choice()
	for p.accept(";") {
		n = p.finish(start, ";", n, p.choice())
	}
	return n
}

func (p *parser) choice() *node {
	defer p.nest()()
	start := p.token.start
	condition := p.binary(1)
	if !p.accept("?") {
		return condition
	}
	then := p.choice()
	p.expect(":")
	return p.finish(start, "?", condition, then, p.choice())
}

func (p *parser) nest() (leave func()) {
	p.depth++
	if p.depth > MaxDepth {
		p.fail(Errorf("the expression is nested more than %d deep", MaxDepth))
	}
	return func() { p.depth-- }
}

var precedence = map[string]int{
	"||": 1, "&&": 2, "==": 3, "!=": 3, "<": 4, ">": 4, "<=": 4, ">=": 4, "+=": 5, "+": 6, "-": 6, "*": 7, "/": 7, "%": 7,
}

func (p *parser) binary(lowest int) *node {
	start := p.token.start
	left := p.unary()
	for p.token.kind == operatorToken && precedence[p.token.text] >= lowest {
		op := p.token.text
		p.advance()
		left = p.finish(start, op, left, p.binary(precedence[op]+1))
	}
	return left
}

func (p *parser) unary() *node {
	start, op := p.token.start, p.token.text
	if !p.accept("-") && !p.accept("!") && !p.accept("empty") {
		return p.postfix()
	}
	defer p.nest()()
	if op == "-" {
		op = opNegate
	}
	return p.finish(start, op, p.unary())
}

func (p *parser) postfix() *node {
	start := p.token.start
	n := p.primary()
	for {
		switch {
		case p.accept("["):
			key := p.expression()
			p.expect("]")
			n = p.finish(start, opIndex, n, key)
		case p.accept("."):
			key := &node{op: opConstant, value: p.token.text}
			if p.token.kind != nameToken {
				p.unexpected("a name")
			}
			p.advance()
			n = p.finish(start, opIndex, n, key)
		case p.at("("):
			p.fail(Errorf("methods cannot be called, only functions such as `replaceAll`"))
		default:
			return n
		}
	}
}

func (p *parser) primary() *node {
	first := p.token
	switch {
	case first.kind == literalToken:
		p.advance()
		n := p.finish(first.start, opConstant)
		n.value = first.value
		return n
	case first.kind == nameToken:
		return p.named()
	case p.accept("("):
		n := p.expression()
		p.expect(")")
		return n
	case p.accept("["):
		return p.finish(first.start, opList, p.list("]", false)...)
	case p.accept("{"):
		return p.finish(first.start, opMap, p.list("}", true)...)
	}
	p.unexpected("a value")
	return nil
}

// named reads a variable or a call.
func (p *parser) named() *node {
	start, name := p.token.start, p.token.text
	p.advance()
	dotted := strings.Contains(name, ".")
	if !dotted && p.at(":") {
		ahead := p.scanner
		local, _ := ahead.next()
		if bracket, _ := ahead.next(); local.kind == nameToken && bracket.text == "(" {
			name += ":" + local.text
			p.advance()
			p.advance()
		}
	}
	var n *node
	if !dotted && p.accept("(") {
		n = p.finish(start, opCall, p.list(")", false)...)
		p.part.calls = append(p.part.calls, n)
	} else {
		n = p.finish(start, opVariable)
	}
	n.name = name
	return n
}

// list reads values, or pairs of them, with commas between, and the closer.
func (p *parser) list(closer string, pairs bool) []*node {
	var items []*node
	for more := !p.at(closer); more; more = p.accept(",") {
		items = append(items, p.expression())
		if pairs {
			p.expect(":")
			items = append(items, p.expression())
		}
	}
	p.expect(closer)
	return items
}
