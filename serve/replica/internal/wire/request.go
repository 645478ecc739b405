package wire

// RequestKind tells a client's messages apart.
type RequestKind uint64

// The kinds of [Request].
const (
	Hello RequestKind = iota + 1 // has Token and Acked
	Input                        // has Seen, Sequence, Type and Value
	Seen                         // has Seen
	Leave
)

// A Token is the secret by which a client resumes its session.
type Token [16]byte

// A Request is one message from a client.
type Request struct {
	Kind     RequestKind
	Token    Token
	Acked    uint64 // the last input that the client knows to be acknowledged
	Seen     uint64 // frames received on this connection
	Sequence uint64
	Type     uint64 // a place in the catalog's inputs
	Value    []byte
}

// Append appends the message to b.
func (q *Request) Append(b []byte) []byte {
	b = appendNumbers(b, uint64(q.Kind))
	switch q.Kind {
	case Hello:
		return appendNumbers(append(b, q.Token[:]...), q.Acked)
	case Input:
		return appendBytes(appendNumbers(b, q.Seen, q.Sequence, q.Type), q.Value)
	case Seen:
		return appendNumbers(b, q.Seen)
	default:
		return b
	}
}

// ParseRequest reads a whole message. Value points into it.
func ParseRequest(message []byte) (Request, error) {
	r := newReader(message)
	q := Request{Kind: RequestKind(r.number())}
	switch q.Kind {
	case Hello:
		copy(q.Token[:], r.take(uint64(len(q.Token))))
		q.Acked = r.upTo(MaxNumber / 2)
	case Input:
		q.Seen, q.Sequence, q.Type, q.Value = r.number(), r.number(), r.number(), r.bytes()
	case Seen:
		q.Seen = r.number()
	case Leave:
	default:
		r.fail("unknown kind of request")
	}
	if len(r.data) > 0 {
		r.fail("bytes are left over")
	}
	return q, r.err
}
