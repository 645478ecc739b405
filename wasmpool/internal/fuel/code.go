package fuel

import (
	"slices"

	"github.com/atoll/atoll/wasmpool/internal/wasm"
)

// The limits on a module's code.
const (
	MaxLocals      = 50_000
	MaxTotalLocals = 4_000_000
	MaxNesting     = 50_000
	MaxBodyBytes   = 8 << 20
)

// The prices. They decide where a guest stops, so a change to one changes the
// outcome of recorded runs.
const (
	// A loop's turn or a call costs a unit, and one more per unitWeight
	// instructions outside its inner loops, up to longestRun.
	unitWeight = 64
	// No path through a function is longer than this without a test.
	longestRun = 512
	// callWeight is what a call weighs, or an instruction that leaves for Go.
	callWeight = 16
	// A unit pays for 1<<byteShift bytes, or 1<<entryShift table entries.
	byteShift  = 6
	entryShift = 3
	// The body of a short loop stands this many times behind one test, which
	// would otherwise take a good part of its time.
	unrolling = 4
	shortLoop = longestRun / unrolling
)

// Slice is how much fuel to hand out at a time: enough that asking costs little,
// and so little that it lasts microseconds, or milliseconds at the worst.
const Slice = 8192

// BytesPerUnit is how many bytes a unit of fuel moves.
const BytesPerUnit = 1 << byteShift

// A frame is an open block, loop or if, or the function itself.
type frame struct {
	op wasm.Op
	// level counts the labels of the new code, up to and including this one.
	level uint32
	// run is the longest path since a test that branches to the frame's end,
	// and entryRun the one that entered it.
	run, entryRun int
	// For a loop: where its price is to be written, the weight of the code
	// around it so far, and whether it has a way out to the host.
	priceAt, outerWeight int
	wrapped              bool
	// For a short loop: its body, and how many more copies of that follow.
	body   wasm.Reader
	copies int
}

// A rewriter turns one function at a time into metered code.
type rewriter struct {
	*injector
	r       *wasm.Reader
	w       wasm.Writer
	in      wasm.Instruction
	frames  []frame
	scratch uint32 // an added i32 local; the next holds the depth left
	weight  int    // of the innermost loop or the function, so far
	run     int    // of the longest path to here since a test
	loops   int    // how many are open
	// Whether the function calls other code of the guest's, and does so outside
	// any loop.
	calls, callsOutside bool
	effort              effort
}

func (j *injector) code() (w wasm.Writer) {
	w.Count(len(j.Bodies))
	f := rewriter{injector: j}
	for i, body := range j.Bodies {
		if f.r = &body; body.Err() == nil {
			w.Sized(f.rewrite(j.Types[j.Funcs[j.Imported[wasm.KindFunc]+i]]))
		}
	}
	return w
}

func (f *rewriter) rewrite(t wasm.FuncType) []byte {
	f.r.AtMost(uint64(len(f.r.Rest())), MaxBodyBytes, "bytes in a function")
	f.w, f.weight, f.run, f.calls, f.callsOutside = f.w[:0], 0, 0, false, false
	f.declareLocals(len(t.Params))
	if f.r.Err() != nil {
		return nil
	}
	f.effort.reset(f.scratch)
	descent := len(f.w)
	f.descend()
	entry := len(f.w)
	priceAt := f.testAndPay(0)
	code := len(f.w)
	f.frames = append(f.frames[:0], frame{op: wasm.Block})
	for len(f.frames) > 0 {
		if f.r.Instruction(&f.in); f.r.Err() != nil {
			return nil
		}
		f.effort.add(&f.in)
		f.instruction()
	}
	f.allEffort += f.effort.total()
	f.r.AtMost(f.effort.total(), MaxEffort, "variables times branches in a function")
	f.r.AtMost(f.allEffort, MaxTotalEffort, "variables times branches in all functions")
	f.r.Finish("a function")
	// A small function is paid for by its caller, if any recursion through it
	// passes the test of a loop.
	if f.w[priceAt] = price(f.weight); !f.callsOutside && f.weight < unitWeight {
		f.w = slices.Delete(f.w, entry, code)
	}
	if !f.calls {
		f.w = slices.Delete(f.w, descent, entry)
	}
	return f.w
}

// descend keeps the depth left in a local. Each call puts that back in the
// global, so a return has nothing to undo.
func (f *rewriter) descend() {
	f.w.Op(wasm.GlobalGet, f.depth())
	f.w.Const(1)
	f.w.Op(wasm.I32Sub)
	f.w.Op(wasm.LocalSet, f.scratch+1)
}

func price(weight int) byte { return byte(1 + min(weight, longestRun)/unitWeight) }

func (f *rewriter) declareLocals(params int) {
	groups := f.r.Count(MaxLocals, "locals in a function")
	f.w.U32(groups + 1)
	var locals uint64
	for range groups {
		n := f.r.U32()
		locals += uint64(n)
		f.w.U32(n)
		f.w.Bytes(f.r.ValueType())
	}
	f.w.Bytes(2, wasm.I32)
	f.scratch = uint32(params) + uint32(locals)
	f.locals += locals + uint64(params)
	f.r.AtMost(locals, MaxLocals, "locals in a function")
	f.r.AtMost(f.locals, MaxTotalLocals, "locals in all functions")
}

func (f *rewriter) instruction() {
	in := &f.in
	if f.run >= longestRun {
		f.testAndPay(longestRun / unitWeight)
		f.run = 0
	}
	f.weigh(1)
	switch in.Op {
	case wasm.Block, wasm.If, wasm.Loop:
		f.open()
		return
	case wasm.End:
		f.close()
		return
	case wasm.Else:
		top := &f.frames[len(f.frames)-1]
		if top.op != wasm.If {
			f.r.Fail("an else has no if")
		}
		top.op, top.run, f.run = wasm.Else, max(top.run, f.run), top.entryRun
	case wasm.Br, wasm.BrIf, wasm.BrTable:
		f.branch()
	case wasm.Call, wasm.RefFunc:
		f.r.Within(in.Indices[0], len(f.Funcs), "function")
		if in.Op == wasm.RefFunc && f.isStart(in.Indices[0]) && !f.startDeclared {
			f.r.Fail("function %d is not declared for ref.func", in.Indices[0])
		}
		f.call(in.Op == wasm.Call && int(in.Indices[0]) >= f.Imported[wasm.KindFunc])
		in.Indices[0] = f.function(in.Indices[0])
	case wasm.CallIndirect:
		f.r.Within(in.Indices[0], len(f.Types), "type")
		f.call(true)
	case wasm.MemoryGrow:
		f.weigh(callWeight)
	case wasm.LocalGet, wasm.LocalSet, wasm.LocalTee:
		f.r.Within(in.Indices[0], int(f.scratch), "local")
	case wasm.GlobalGet, wasm.GlobalSet:
		f.r.Within(in.Indices[0], len(f.Globals), "global")
	case wasm.MemoryInit:
		f.payForLength(byteShift)
	case wasm.TableInit, wasm.TableCopy, wasm.TableFill:
		f.payForLength(entryShift)
	case wasm.TableGrow: // The limit on tables bounds all growth together.
		f.weigh(callWeight)
	case wasm.MemoryFill:
		f.bulk(hostFill)
		return
	case wasm.MemoryCopy:
		f.bulk(hostCopy)
		return
	case wasm.AtomicNotify:
		f.atomic(hostNotify, 2)
		return
	case wasm.AtomicWait32:
		f.atomic(hostWait32, 2)
		return
	case wasm.AtomicWait64:
		f.atomic(hostWait64, 3)
		return
	}
	f.w.Instruction(in)
}

func (f *rewriter) weigh(weight int) {
	f.weight += weight
	f.run += weight
}

func (f *rewriter) call(toGuest bool) {
	f.weigh(callWeight)
	if toGuest {
		f.calls, f.callsOutside = true, f.callsOutside || f.loops == 0
		f.w.Op(wasm.LocalGet, f.scratch+1)
		f.w.Op(wasm.GlobalSet, f.depth())
	}
}

// open starts a block, an if or a loop. A call inside a loop, however rare,
// makes wazero keep the loop's variables on the stack. So the call to the host
// stands outside, and the loop is entered anew after it:
//
//	block $done
//	  loop $again
//	    block $spent
//	      loop
//	        br_if $spent (fuel <= 0)
//	        fuel -= price
//	        ...
//	      end
//	      br $done
//	    end
//	    call $yield
//	    br $again
//	  end
//	end
func (f *rewriter) open() {
	op, blockType := f.in.Op, f.in.Value
	f.r.AtMost(uint64(len(f.frames)), MaxNesting, "nested blocks")
	if blockType >= 0 && !f.r.Within(uint32(blockType), len(f.Types), "type") {
		return
	}
	opened := frame{op: op, level: f.frames[len(f.frames)-1].level + 1, entryRun: f.run}
	switch {
	case op != wasm.Loop:
		f.w.Block(op, blockType)
	case blockType >= 0 && len(f.Types[blockType].Params) > 0:
		f.w.Block(op, blockType)
		opened.priceAt = f.testAndPay(0)
	default:
		f.w.Block(wasm.Block, blockType)
		f.w.Block(wasm.Loop, blockType)
		f.w.Block(wasm.Block, wasm.EmptyBlock)
		f.w.Block(wasm.Loop, blockType)
		f.spent()
		f.w.Op(wasm.BrIf, 1)
		opened.priceAt = f.pay(0)
		opened.level += 3
		opened.wrapped = true
		if isShort(f.r.Apart()) {
			opened.body, opened.copies = *f.r, unrolling-1
			f.w.Block(wasm.Block, wasm.EmptyBlock)
			opened.level++
		}
	}
	if op == wasm.Loop {
		f.loops++
		opened.outerWeight, f.weight, f.run = f.weight, 0, 0
	}
	f.frames = append(f.frames, opened)
}

// isShort reports whether a loop's body has few instructions, and neither calls
// nor loops.
func isShort(body wasm.Reader) bool {
	var in wasm.Instruction
	for length, depth := 0, 0; length < shortLoop && body.More(); length++ {
		switch body.Instruction(&in); in.Op {
		case wasm.Loop, wasm.Call, wasm.CallIndirect, wasm.AtomicNotify, wasm.AtomicWait32, wasm.AtomicWait64:
			return false
		case wasm.BrTable:
			length += len(in.Indices)
		case wasm.Block, wasm.If:
			depth++
		case wasm.End:
			if depth--; depth < 0 {
				return true
			}
		}
	}
	return false
}

// repeat ends one copy of a short loop's body, and starts the next. Each but the
// last is in a block that takes the loop's label, so its next turn is the next
// copy:
//
//	block
//	  ...
//	  br $done
//	end
func (f *rewriter) repeat(loop *frame) {
	f.w.Op(wasm.Br, 4)
	f.w.Op(wasm.End)
	*f.r, f.run = loop.body, max(f.run, loop.run)
	if loop.copies--; loop.copies > 0 {
		f.w.Block(wasm.Block, wasm.EmptyBlock)
	} else {
		loop.level--
	}
}

func (f *rewriter) close() {
	if top := &f.frames[len(f.frames)-1]; top.copies > 0 {
		f.repeat(top)
		return
	}
	closed := f.frames[len(f.frames)-1]
	f.frames = f.frames[:len(f.frames)-1]
	f.w.Op(wasm.End)
	switch closed.op {
	case wasm.Loop:
		f.w[closed.priceAt] = price(f.weight)
		f.loops--
		f.weight = closed.outerWeight
	case wasm.If:
		f.run = max(f.run, closed.run, closed.entryRun)
	default:
		f.run = max(f.run, closed.run)
	}
	if closed.wrapped {
		f.w.Op(wasm.Br, 2)
		f.w.Op(wasm.End)
		f.w.Op(wasm.Call, f.hostFunc(hostYield))
		f.w.Op(wasm.Br, 0)
		f.w.Op(wasm.End)
		f.w.Op(wasm.End)
	}
}

func (f *rewriter) branch() {
	top := len(f.frames) - 1
	for i, depth := range f.in.Indices {
		if !f.r.Within(depth, len(f.frames), "label") {
			return
		}
		target := &f.frames[top-int(depth)]
		target.run = max(target.run, f.run)
		f.in.Indices[i] = f.frames[top].level - target.level
	}
	if f.in.Op != wasm.BrIf {
		f.run = 0
	}
}

// spent leaves a 1 on the stack if no fuel is at hand.
func (f *rewriter) spent() {
	f.w.Op(wasm.GlobalGet, f.fuel())
	f.w.Const(0)
	f.w.Op(wasm.I32LeS)
}

func (f *rewriter) test() {
	f.spent()
	f.w.Block(wasm.If, wasm.EmptyBlock)
	f.w.Op(wasm.Call, f.hostFunc(hostYield))
	f.w.Op(wasm.End)
}

// pay returns where the price, a single byte, stands in the code.
func (f *rewriter) pay(price int32) (priceAt int) {
	f.w.Op(wasm.GlobalGet, f.fuel())
	f.w.Const(price)
	priceAt = len(f.w) - 1
	f.w.Op(wasm.I32Sub)
	f.w.Op(wasm.GlobalSet, f.fuel())
	return priceAt
}

func (f *rewriter) testAndPay(price int32) (priceAt int) {
	f.test()
	return f.pay(price)
}

// payForLength pays in advance for the length on top of the stack, which it
// also leaves in the scratch local.
func (f *rewriter) payForLength(shift int32) {
	f.weigh(callWeight)
	f.w.Op(wasm.LocalTee, f.scratch)
	f.w.Op(wasm.GlobalGet, f.fuel())
	f.w.Op(wasm.LocalGet, f.scratch)
	f.w.Const(shift)
	f.w.Op(wasm.I32ShrU)
	f.w.Op(wasm.I32Sub)
	f.w.Op(wasm.GlobalSet, f.fuel())
	f.test()
}

// bulk leaves a long fill or copy to the host, which can stop in the middle.
func (f *rewriter) bulk(h hostFunc) {
	f.payForLength(byteShift)
	f.w.Op(wasm.LocalGet, f.scratch)
	f.w.Const(chunkBytes)
	f.w.Op(wasm.I32GtU)
	f.w.Block(wasm.If, int64(f.hostType(h)))
	f.w.Op(wasm.Call, f.hostFunc(h))
	f.w.Op(wasm.Else)
	f.w.Instruction(&f.in)
	f.w.Op(wasm.End)
}

// atomic leaves a wait or notify to the host, as wazero's wait cannot be
// interrupted.
func (f *rewriter) atomic(h hostFunc, alignment uint32) {
	f.r.Within(0, len(f.Memories), "memory")
	if f.in.Indices[0] != alignment {
		f.r.Fail("an atomic instruction must have its natural alignment")
	}
	f.weigh(callWeight)
	f.w.Const(int32(f.in.Indices[1]))
	f.w.Op(wasm.Call, f.hostFunc(h))
}
