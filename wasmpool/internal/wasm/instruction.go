package wasm

// Op is an opcode. One with a prefix has that in its high byte.
type Op uint16

// The opcodes that have immediates, or that a rewriter needs by name.
const (
	Unreachable  Op = 0x00
	Nop          Op = 0x01
	Block        Op = 0x02
	Loop         Op = 0x03
	If           Op = 0x04
	Else         Op = 0x05
	End          Op = 0x0b
	Br           Op = 0x0c
	BrIf         Op = 0x0d
	BrTable      Op = 0x0e
	Return       Op = 0x0f
	Call         Op = 0x10
	CallIndirect Op = 0x11
	Drop         Op = 0x1a
	Select       Op = 0x1b
	SelectTyped  Op = 0x1c
	LocalGet     Op = 0x20
	LocalSet     Op = 0x21
	LocalTee     Op = 0x22
	GlobalGet    Op = 0x23
	GlobalSet    Op = 0x24
	TableGet     Op = 0x25
	TableSet     Op = 0x26
	MemorySize   Op = 0x3f
	MemoryGrow   Op = 0x40
	I32Const     Op = 0x41
	I64Const     Op = 0x42
	F32Const     Op = 0x43
	F64Const     Op = 0x44
	I32GtU       Op = 0x4b
	I32LeS       Op = 0x4c
	I32Sub       Op = 0x6b
	I32ShrU      Op = 0x76
	RefNull      Op = 0xd0
	RefIsNull    Op = 0xd1
	RefFunc      Op = 0xd2
	MemoryInit   Op = 0xfc08
	DataDrop     Op = 0xfc09
	MemoryCopy   Op = 0xfc0a
	MemoryFill   Op = 0xfc0b
	TableInit    Op = 0xfc0c
	ElemDrop     Op = 0xfc0d
	TableCopy    Op = 0xfc0e
	TableGrow    Op = 0xfc0f
	TableSize    Op = 0xfc10
	TableFill    Op = 0xfc11
	V128Const    Op = 0xfd0c
	Shuffle      Op = 0xfd0d
	AtomicNotify Op = 0xfe00
	AtomicWait32 Op = 0xfe01
	AtomicWait64 Op = 0xfe02
	AtomicFence  Op = 0xfe03
)

// EmptyBlock is the type of a block without parameters or results.
const EmptyBlock = -0x40

// Instruction is an opcode with its immediates.
type Instruction struct {
	Op Op
	// Indices are the unsigned immediates: indices, labels, or an alignment
	// and an offset.
	Indices []uint32
	// Value is an integer constant, or a block's type.
	Value int64
	// Raw is what follows: a float, a vector, a lane or a type.
	Raw []byte
}

// A shape is the form of an opcode's immediates.
type shape uint8

const (
	unknown shape = iota
	bare
	blockType
	oneIndex
	twoIndices
	labels
	address
	addressLane
	lane
	oneZero
	twoZeros
	indexZero
	valueType
	refType
	constant
)

// shapes is indexed by the prefix (none, 0xfc, 0xfd, 0xfe) and the opcode.
var shapes = func() (table [4][256]shape) {
	for _, span := range []struct {
		first, last Op
		shape       shape
	}{
		{Unreachable, Nop, bare}, {Block, If, blockType}, {Else, Else, bare}, {End, End, bare},
		{Br, BrIf, oneIndex}, {BrTable, BrTable, labels}, {Return, Return, bare},
		{Call, Call, oneIndex}, {CallIndirect, CallIndirect, twoIndices},
		{Drop, Select, bare}, {SelectTyped, SelectTyped, valueType}, {LocalGet, TableSet, oneIndex},
		{0x28, 0x3e, address}, {MemorySize, MemoryGrow, oneZero}, {I32Const, F64Const, constant},
		{0x45, 0xc4, bare}, {RefNull, RefNull, refType}, {RefIsNull, RefIsNull, bare}, {RefFunc, RefFunc, oneIndex},

		{0xfc00, 0xfc07, bare}, {MemoryInit, MemoryInit, indexZero}, {DataDrop, DataDrop, oneIndex},
		{MemoryCopy, MemoryCopy, twoZeros}, {MemoryFill, MemoryFill, oneZero}, {TableInit, TableInit, twoIndices},
		{ElemDrop, ElemDrop, oneIndex}, {TableCopy, TableCopy, twoIndices}, {TableGrow, TableFill, oneIndex},

		{0xfd00, 0xfd0b, address}, {V128Const, Shuffle, constant}, {0xfd0e, 0xfd14, bare}, {0xfd15, 0xfd22, lane},
		{0xfd23, 0xfd53, bare}, {0xfd54, 0xfd5b, addressLane}, {0xfd5c, 0xfd5d, address}, {0xfd5e, 0xfdff, bare},

		{AtomicNotify, AtomicWait64, address}, {AtomicFence, AtomicFence, oneZero}, {0xfe10, 0xfe4e, address},
	} {
		for op := span.first; op <= span.last; op++ {
			table[op.page()][byte(op)] = span.shape
		}
	}
	return table
}()

func (op Op) page() int    { return max(0, int(op>>8)-0xfb) }
func (op Op) shape() shape { return shapes[op.page()][byte(op)] }

// Instruction reads the next instruction into in, whose memory it reuses.
func (r *Reader) Instruction(in *Instruction) {
	*in = Instruction{Op: Op(r.Byte()), Indices: in.Indices[:0]}
	if in.Op >= 0xfc && in.Op <= 0xfe {
		sub := r.U32()
		if sub > 0xff {
			r.Fail("instruction %#x %#x is not part of WebAssembly 2", in.Op, sub)
		}
		in.Op = in.Op<<8 | Op(byte(sub))
	}
	switch shape := in.Op.shape(); shape {
	case unknown:
		r.Fail("instruction %#x is not part of WebAssembly 2", in.Op)
	case blockType:
		in.Value = r.blockType()
	case oneIndex:
		in.Indices = append(in.Indices, r.U32())
	case twoIndices:
		in.Indices = append(in.Indices, r.U32(), r.U32())
	case labels:
		for range r.Count(MaxItems, "labels") + 1 {
			in.Indices = append(in.Indices, r.U32())
		}
	case address, addressLane:
		in.Indices = append(in.Indices, r.Index(5, "alignment"), r.U32())
		if shape == addressLane {
			in.Raw = r.Bytes(1)
		}
	case lane:
		in.Raw = r.Bytes(1)
	case oneZero:
		in.Indices = append(in.Indices, r.zero())
	case twoZeros:
		in.Indices = append(in.Indices, r.zero(), r.zero())
	case indexZero:
		in.Indices = append(in.Indices, r.U32(), r.zero())
	case valueType:
		if in.Indices = append(in.Indices, r.U32()); in.Indices[0] != 1 {
			r.Fail("a select has one type")
		}
		in.Raw = []byte{r.ValueType()}
	case refType:
		in.Raw = []byte{r.RefType()}
	case constant:
		r.constant(in)
	}
}

func (r *Reader) blockType() int64 {
	if rest := r.Rest(); len(rest) > 0 && rest[0] > 0x40 && rest[0] < 0x80 {
		return int64(r.ValueType()) - 0x80
	}
	t := r.Signed(33)
	if t < 0 && t != EmptyBlock {
		r.Fail("there is no block type %d", t)
	}
	return t
}

func (r *Reader) zero() uint32 {
	if r.Byte() != 0 {
		r.Fail("a reserved byte is not zero")
	}
	return 0
}

func (r *Reader) constant(in *Instruction) {
	switch in.Op {
	case I32Const:
		in.Value = r.Signed(32)
	case I64Const:
		in.Value = r.Signed(64)
	case F32Const:
		in.Raw = r.Bytes(4)
	case F64Const:
		in.Raw = r.Bytes(8)
	default:
		in.Raw = r.Bytes(16)
	}
}

// Instruction appends an instruction. Its numbers come out in their shortest
// form, so that no runtime can read it otherwise than this package did.
func (w *Writer) Instruction(in *Instruction) {
	w.Op(in.Op)
	switch in.Op {
	case BrTable:
		w.Count(len(in.Indices) - 1)
	case Block, Loop, If, I32Const, I64Const:
		w.Signed(in.Value)
	}
	for _, index := range in.Indices {
		w.U32(index)
	}
	w.Bytes(in.Raw...)
}
