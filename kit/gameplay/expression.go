package gameplay

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/atoll/atoll/circuit"
	"github.com/atoll/atoll/circuit/graphfile"
)

var (
	tokens   = regexp.MustCompile(`[\d.]+[eE][-+]\d+|[\d.][\w.]*|[\pL_][\pL\d_]*|"[^"]*"|'[^']*'|[<>=!]=|&&|\|\||[^\s\pZ]`)
	keywords = []string{"and", "or", "not", "true", "false"}
	synonyms = map[string]string{"&&": "and", "||": "or", "!": "not", "–": "-", "−": "-"}
)

// The ranks of operators. A higher one binds more tightly.
const (
	rankOr = iota + 1
	rankAnd
	rankCompare
	rankSum
	rankProduct
	rankSign
)

// operator adds the chip for two operands. Each being a chip of its own, no
// product is fused with a sum, and results are the same on every CPU.
type operator struct {
	rank  int
	build func(p *parser, name string, a, b wire) wire
}

func binary[A, R any](f func(A, A) R) func(*parser, string, wire, wire) wire {
	return func(p *parser, name string, a, b wire) wire {
		what := "each side of " + name
		return circuit.Func2(p.circuit, name, f).From(typed[A](p.builder, p.at, what, a), typed[A](p.builder, p.at, what, b)).Out
	}
}

func equality(want bool) func(*parser, string, wire, wire) wire {
	return func(p *parser, name string, a, b wire) wire {
		switch a.(type) {
		case circuit.Out[bool]:
			return binary(func(a, b bool) bool { return a == b == want })(p, name, a, b)
		case circuit.Out[string]:
			return binary(func(a, b string) bool { return a == b == want })(p, name, a, b)
		default:
			return binary(func(a, b float64) bool { return a == b == want })(p, name, a, b)
		}
	}
}

func both(a, b bool) bool { return a && b }

var operators = map[string]operator{
	"or":  {rankOr, binary(func(a, b bool) bool { return a || b })},
	"and": {rankAnd, binary(both)},
	"==":  {rankCompare, equality(true)},
	"!=":  {rankCompare, equality(false)},
	"<":   {rankCompare, binary(func(a, b float64) bool { return a < b })},
	"<=":  {rankCompare, binary(func(a, b float64) bool { return a <= b })},
	">":   {rankCompare, binary(func(a, b float64) bool { return a > b })},
	">=":  {rankCompare, binary(func(a, b float64) bool { return a >= b })},
	"+":   {rankSum, binary(func(a, b float64) float64 { return a + b })},
	"-":   {rankSum, binary(func(a, b float64) float64 { return a - b })},
	"*":   {rankProduct, binary(func(a, b float64) float64 { return a * b })},
	"/":   {rankProduct, binary(func(a, b float64) float64 { return a / b })},
}

// expression builds the chips for a number, true, false, or a text with an expression.
func (b *builder) expression(at graphfile.Node) wire {
	switch {
	case graphfile.Is[bool](at):
		return constant(b, decode[bool](b, at))
	case graphfile.Is[int64](at) || graphfile.Is[float64](at):
		return constant(b, decode[float64](b, at))
	}
	p := parser{b, at, tokens.FindAllString(decode[string](b, at), -1)}
	result := p.operands(rankOr)
	if len(p.rest) > 0 {
		p.unexpected("an operator")
	}
	return result
}

func decode[T any](b *builder, at graphfile.Node) (value T) {
	b.fail(graphfile.Decode(at, &value))
	return value
}

type parser struct {
	*builder
	at   graphfile.Node
	rest []string
}

// peek returns the next token in its usual spelling, or "" at the end or after a mistake.
func (p *parser) peek() string {
	if len(p.rest) == 0 || p.err != nil {
		return ""
	}
	if word, ok := synonyms[p.rest[0]]; ok {
		return word
	}
	return strings.ToLower(p.rest[0])
}

// take returns the next token as it is written.
func (p *parser) take() string {
	if p.chips++; p.chips > maxChips {
		p.fail(p.at.Errorf("the expressions of the file have more than %d parts", maxChips))
	}
	token := p.rest[0]
	p.rest = p.rest[1:]
	return token
}

func (p *parser) unexpected(expected string) {
	switch token := p.peek(); {
	case p.err != nil:
	case token == "":
		p.fail(p.at.Errorf("expected %s at the end", expected))
	case token == "=":
		p.fail(p.at.Errorf("to compare, write == in place of ="))
	default:
		p.fail(p.at.Errorf("expected %s, not %.40q", expected, p.rest[0]))
	}
}

func (p *parser) expect(token string) {
	if p.peek() == token {
		p.take()
	} else {
		p.unexpected(token)
	}
}

// operands parses operands that are joined by operators of at least a rank.
func (p *parser) operands(rank int) wire {
	if p.depth++; p.depth > maxDepth && p.err == nil {
		p.fail(p.at.Errorf("parentheses and definitions nest more than %d deep", maxDepth))
	}
	result := p.operand()
	for op := operators[p.peek()]; op.rank >= rank; op = operators[p.peek()] {
		name := p.take()
		result = op.build(p, name, result, p.operands(op.rank+1))
	}
	p.depth--
	return result
}

func (p *parser) operand() wire {
	switch token := p.peek(); {
	case token == "(":
		p.take()
		defer p.expect(")")
		return p.operands(rankOr)
	case token == "not":
		return unary(p, rankCompare, func(a bool) bool { return !a })
	case token == "-":
		return unary(p, rankSign, func(a float64) float64 { return -a })
	case token == "true" || token == "false":
		p.take()
		return constant(p.builder, token == "true")
	case isQuoted(token):
		return constant(p.builder, unquoted(p.take()))
	case isName(token) && operators[token].rank == 0:
		name := p.take()
		if p.peek() == "(" {
			return p.call(token)
		}
		return p.use(p.at, name)
	default:
		number, err := strconv.ParseFloat(token, 64)
		if err != nil {
			p.unexpected("a value")
			return nil
		}
		p.take()
		return constant(p.builder, number)
	}
}

func unary[T any](p *parser, rank int, f func(T) T) wire {
	name := p.take()
	return circuit.Func1(p.circuit, name, f).From(typed[T](p.builder, p.at, "what follows "+name, p.operands(rank))).Out
}

// call parses the argument of done or count.
func (p *parser) call(function string) wire {
	if function != "done" && function != "count" || p.nodes == nil {
		p.fail(p.at.Errorf("unknown function %.40q; scripts have done and count, and rules have none", function))
	}
	p.expect("(")
	if token := p.peek(); !isName(token) && !isQuoted(token) {
		p.unexpected("the name of a node")
		return nil
	}
	i := p.node(p.at, unquoted(p.take()))
	p.expect(")")
	if function == "done" {
		return look(p.builder, function, func(s *scene) bool { return s.marks[i].count > 0 })
	}
	return look(p.builder, function, func(s *scene) float64 { return float64(s.marks[i].count) })
}

func (b *builder) node(at graphfile.Node, name string) int {
	i, ok := b.nodes[name]
	if !ok && b.err == nil {
		b.fail(at.Unknown("node", name, b.order))
	}
	return i
}

func isName(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	return first == '_' || unicode.IsLetter(first)
}

func isQuoted(token string) bool { return len(token) >= 2 && (token[0] == '"' || token[0] == '\'') }

func unquoted(token string) string {
	if isQuoted(token) {
		return token[1 : len(token)-1]
	}
	return token
}
