package workflow

import "github.com/beevik/etree"

// element is evaluated XML as it is stored. Unlike XML text it holds any
// value exactly, so a recovered attempt sees what the first one saw.
type element struct {
	Tag        string      `json:"tag"`
	Attributes [][2]string `json:"attributes,omitempty"`
	Text       string      `json:"text,omitempty"`
	Children   []*element  `json:"children,omitempty"`
}

func elementOf(tree *etree.Element) *element {
	e := &element{Tag: tree.FullTag()}
	for _, attr := range tree.Attr {
		e.Attributes = append(e.Attributes, [2]string{attr.FullKey(), attr.Value})
	}
	for child := range tree.ChildElementsSeq() {
		e.Children = append(e.Children, elementOf(child))
	}
	if e.Children == nil {
		e.Text = tree.Text()
	}
	return e
}

// tree returns a new copy, or nil for nil.
func (e *element) tree() *etree.Element {
	if e == nil {
		return nil
	}
	tree := etree.NewElement(e.Tag)
	for _, attr := range e.Attributes {
		tree.CreateAttr(attr[0], attr[1])
	}
	if e.Text != "" {
		tree.SetText(e.Text)
	}
	for _, child := range e.Children {
		tree.AddChild(child.tree())
	}
	return tree
}
