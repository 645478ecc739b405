package settings

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Node is a value of a TOML file that knows where it stands. It serves files
// whose shape no one struct describes.
type Node struct {
	Key      string  // in its table; "" in a list
	Value    any     // what the TOML decoder made
	Children []*Node // of a table or list, in the order of the file

	file   *file
	offset int // of its first mention
	parent *Node
	keyed  map[string]*Node
}

// Parse reads a TOML file of at most limit bytes, and returns its top table.
// Keep the limit low: the decoder's time grows with the square of the keys.
func Parse(path string, source io.Reader, limit int) (*Node, error) {
	decoded := transform.NewReader(source, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(text) > limit {
		return nil, badFile(path, fmt.Sprintf("is too large; the limit is %d KiB", limit>>10))
	}
	f, table := &file{path: path, text: text}, map[string]any{}
	if err := toml.Unmarshal(text, &table); err != nil {
		return nil, f.syntaxError(err)
	}
	// The decoder keeps neither positions nor order, so those take a second pass.
	root := &Node{Value: table, file: f}
	var parser unstable.Parser
	parser.Reset(text)
	for section := root; parser.NextExpression(); {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.KeyValue:
			section.reach(expression).mirror(expression.Value())
		case unstable.Table:
			section = root.reach(expression)
		case unstable.ArrayTable:
			keys := expression.Key()
			keys.Next()
			section = root.reach(expression).addItem(keys.Node())
		}
	}
	return root, nil
}

// reach follows a dotted key, and adds the nodes that are new.
func (n *Node) reach(entry *unstable.Node) *Node {
	for keys := entry.Key(); keys.Next(); {
		if n.IsList() { // [a.b] below [[a]] is in the latest item
			n = n.Children[len(n.Children)-1]
		}
		key := string(keys.Node().Data)
		if n.keyed == nil {
			n.keyed = map[string]*Node{}
		}
		if n.keyed[key] == nil {
			table, _ := n.Value.(map[string]any)
			n.keyed[key] = n.add(key, table[key], keys.Node())
		}
		n = n.keyed[key]
	}
	return n
}

// mirror adds the nodes of an inline table or list.
func (n *Node) mirror(value *unstable.Node) {
	for parts := value.Children(); parts.Next(); {
		if part := parts.Node(); part.Kind == unstable.KeyValue {
			n.reach(part).mirror(part.Value())
		} else {
			n.addItem(part).mirror(part)
		}
	}
}

func (n *Node) addItem(at *unstable.Node) *Node {
	items, _ := n.Value.([]any)
	return n.add("", items[len(n.Children)], at)
}

func (n *Node) add(key string, value any, at *unstable.Node) *Node {
	// The parser gives a list no position. Its first item's will do, or its parent's.
	for at.Kind == unstable.Array && at.Child().Valid() {
		at = at.Child()
	}
	child := &Node{Key: key, Value: value, file: n.file, offset: max(int(at.Raw.Offset), n.offset), parent: n}
	n.Children = append(n.Children, child)
	return child
}

// IsTable reports whether the node's children have keys.
func (n *Node) IsTable() bool {
	_, ok := n.Value.(map[string]any)
	return ok
}

// IsList reports whether the node's children are items.
func (n *Node) IsList() bool {
	_, ok := n.Value.([]any)
	return ok
}

// Place returns "file:line".
func (n *Node) Place() string {
	return n.file.path + ":" + strconv.Itoa(1+bytes.Count(n.file.text[:n.offset], []byte("\n")))
}

// Errorf returns an error that names the node's place and its dotted key.
func (n *Node) Errorf(format string, values ...any) error {
	return badSetting(n.Place(), clip(n.path()), fmt.Sprintf(format, values...))
}

// MustBe returns the error for a node of the wrong kind.
func (n *Node) MustBe(what string) error {
	return n.Errorf("must be %s, not %s", what, describe(n.Value))
}

func (n *Node) path() string {
	switch {
	case n.parent == nil:
		return ""
	case n.parent.IsList():
		return fmt.Sprintf("%s[%d]", n.parent.path(), slices.Index(n.parent.Children, n))
	default:
		return join(n.parent.path(), n.Key)
	}
}
