package wasm

import "encoding/binary"

// Header starts every module.
const Header = "\x00asm\x01\x00\x00\x00"

// Writer appends the parts of a module, each number in its shortest form.
type Writer []byte

// Bytes appends bytes as they are.
func (w *Writer) Bytes(b ...byte) { *w = append(*w, b...) }

// U32 appends an unsigned number.
func (w *Writer) U32(n uint32) { *w = binary.AppendUvarint(*w, uint64(n)) }

// Count appends the length of a list.
func (w *Writer) Count(n int) { w.U32(uint32(n)) }

// Signed appends a signed number.
func (w *Writer) Signed(n int64) {
	for n < -64 || n > 63 {
		w.Bytes(byte(n) | 0x80)
		n >>= 7
	}
	w.Bytes(byte(n) & 0x7f)
}

// Op appends an opcode and the indices that follow it.
func (w *Writer) Op(op Op, indices ...uint32) {
	if op > 0xff {
		w.Bytes(byte(op >> 8))
	}
	if op > 0xff && op&0x80 != 0 {
		w.U32(uint32(op & 0xff))
	} else {
		w.Bytes(byte(op))
	}
	for _, index := range indices {
		w.U32(index)
	}
}

// Const appends an i32.const.
func (w *Writer) Const(n int32) {
	w.Op(I32Const)
	w.Signed(int64(n))
}

// Block appends a block, loop or if.
func (w *Writer) Block(op Op, blockType int64) {
	w.Op(op)
	w.Signed(blockType)
}

// Sized appends a length and that many bytes.
func (w *Writer) Sized(b []byte) {
	w.Count(len(b))
	w.Bytes(b...)
}

// Name appends a string.
func (w *Writer) Name(name string) { w.Sized([]byte(name)) }

// Section appends a section.
func (w *Writer) Section(id byte, content []byte) {
	w.Bytes(id)
	w.Sized(content)
}

// FuncType appends an entry of the type section.
func (w *Writer) FuncType(t FuncType) {
	w.Bytes(funcTypeTag)
	w.Sized(t.Params)
	w.Sized(t.Results)
}

// Limits appends the size of a memory or table.
func (w *Writer) Limits(l Limits) {
	var flags byte
	if l.HasMax {
		flags |= hasMaxFlag
	}
	if l.Shared {
		flags |= sharedFlag
	}
	w.Bytes(flags)
	w.U32(l.Min)
	if l.HasMax {
		w.U32(l.Max)
	}
}

// Import appends an entry of the import section.
func (w *Writer) Import(i Import) {
	w.Name(i.Module)
	w.Name(i.Name)
	w.Bytes(byte(i.Kind))
	w.Bytes(i.Description...)
}

// Export appends an entry of the export section.
func (w *Writer) Export(e Export) {
	w.Name(e.Name)
	w.Bytes(byte(e.Kind))
	w.U32(e.Index)
}
