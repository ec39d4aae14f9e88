package office

import (
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"
	"unique"

	"golang.org/x/net/html/charset"
)

// ErrDamaged says that a part of a document is missing or broken.
var ErrDamaged = errors.New("it is damaged; ask for another copy")

// A node is an XML element or, with no name, a piece of text. Names go without
// their namespaces, which differ between versions of one format. A nil node
// is an element with nothing in it, so look-ups can be chained.
type node struct {
	name     string
	text     string
	attrs    []attribute
	children []*node
}

type attribute struct{ name, value string }

// parseXML gives the tree of a part. Each element named streamed goes to take
// instead, as soon as it is whole, and the parsing stops if take returns false.
func parseXML(r io.Reader, streamed string, take func(*node) bool) (*node, error) {
	shared := func(name string) string { return unique.Make(name).Value() }
	open := []*node{{name: "/"}}
	decoder := xml.NewDecoder(r)
	decoder.CharsetReader = charset.NewReaderLabel
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0], nil
		} else if err != nil {
			return nil, ErrDamaged
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			n := &node{name: shared(token.Name.Local)}
			for _, a := range token.Attr {
				name := a.Name.Local
				if strings.HasSuffix(a.Name.Space, "/relationships") { // a slide has both id and r:id
					name = "r:" + name
				}
				n.attrs = append(n.attrs, attribute{shared(name), a.Value})
			}
			if open = append(open, n); n.name != streamed {
				parent.children = append(parent.children, n)
			}
		case xml.EndElement:
			if open = open[:len(open)-1]; parent.name == streamed && !take(parent) {
				return open[0], nil
			}
		case xml.CharData:
			parent.children = append(parent.children, &node{text: string(token)})
		}
	}
}

func (n *node) content() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

func (n *node) attr(name string) string {
	if n != nil {
		for _, a := range n.attrs {
			if a.name == name {
				return a.value
			}
		}
	}
	return ""
}

// number is an attribute's value, or otherwise if it is no number from 0 up.
func (n *node) number(name string, otherwise int) int {
	if value, err := strconv.ParseUint(n.attr(name), 10, 30); err == nil {
		return int(value)
	}
	return otherwise
}

// is reports whether an attribute is true.
func (n *node) is(name string) bool { return n.attr(name) == "1" || n.attr(name) == "true" }

// child follows a path of direct children.
func (n *node) child(names ...string) *node {
	if len(names) == 0 {
		return n
	}
	for _, c := range n.content() {
		if c.name == names[0] {
			return c.child(names[1:]...)
		}
	}
	return nil
}

// all yields the elements of that name below n, but none inside another of them.
func (n *node) all(name string) iter.Seq[*node] {
	return func(yield func(*node) bool) { n.walk(name, yield) }
}

func (n *node) walk(name string, yield func(*node) bool) bool {
	for _, c := range n.content() {
		if c.name == name && !yield(c) || c.name != name && !c.walk(name, yield) {
			return false
		}
	}
	return true
}

// find is the first of all, or nil.
func (n *node) find(name string) *node {
	for found := range n.all(name) {
		return found
	}
	return nil
}

// plain is all the text in n.
func (n *node) plain() string {
	var text strings.Builder
	for piece := range n.all("") {
		text.WriteString(piece.text)
	}
	return text.String()
}
