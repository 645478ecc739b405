package gpu

import (
	"fmt"
	"reflect"
)

// sumBlock is the number of values that one workgroup folds.
const sumBlock = 1024

// summer adds up the numbers in a buffer, in an order that depends on their
// count alone: pairwise within blocks of 1,024, and then the blocks likewise. So
// a sum of floats has the same bits each time on one device. Integers wrap.
//
// A buffer holds values of width numbers each, and each of those has a sum of
// its own: for vectors of three floats, the width is 3.
type summer struct {
	device     *Device
	width      int
	layout     *BindLayout
	shader     *Shader
	fold, scan *ComputePipeline
	levels     []*Buffer // the sums of blocks, of blocks of those, and so on
	zero       *Buffer
}

// sumSource needs the type Number and the constant width. The second workgroup
// coordinate chooses among the numbers of a value.
const sumSource = `
@group(0) @binding(0) var<storage, read_write> values: array<Number>;
@group(0) @binding(1) var<storage, read_write> blocks: array<Number>;
var<workgroup> lanes: array<Number, 256>;

fn place(group: vec3u, lane: u32, i: u32) -> u32 { return (group.x * 1024u + lane * 4u + i) * width + group.y; }

fn four(group: vec3u, lane: u32) -> vec4<Number> {
	var loaded = vec4<Number>();
	for (var i = 0u; i < 4u; i++) {
		if place(group, lane, i) < arrayLength(&values) { loaded[i] = values[place(group, lane, i)]; }
	}
	return loaded;
}

@compute @workgroup_size(256)
fn fold(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
	let v = four(group, lane);
	lanes[lane] = (v.x + v.y) + (v.z + v.w);
	for (var half = 128u; half > 0u; half /= 2u) {
		workgroupBarrier();
		if lane < half { lanes[lane] += lanes[lane + half]; }
	}
	if lane == 0u { blocks[group.x * width + group.y] = lanes[0]; }
}

@compute @workgroup_size(256)
fn scan(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
	let v = four(group, lane);
	var sum = (v.x + v.y) + (v.z + v.w);
	for (var back = 1u; back < 256u; back *= 2u) {
		lanes[lane] = sum;
		workgroupBarrier();
		if lane >= back { sum += lanes[lane - back]; }
		workgroupBarrier();
	}
	lanes[lane] = sum;
	workgroupBarrier();
	var before = blocks[group.x * width + group.y];
	if lane > 0u { before += lanes[lane - 1u]; }
	for (var i = 0u; i < 4u; i++) {
		if place(group, lane, i) < arrayLength(&values) { values[place(group, lane, i)] = before; }
		before += v[i];
	}
}`

// newSummer returns a summer for values of width numbers of type N.
func newSummer[N float32 | int32 | uint32](d *Device, width int) (_ *summer, err error) {
	if width < 1 || width > 256 {
		return nil, failure(CodeLimit, "a summer's values have 1 to 256 numbers, not %d", width)
	}
	s := &summer{device: d, width: width}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	source := fmt.Sprintf("alias Number = %c32;\nconst width = %du;%s", reflect.TypeFor[N]().Name()[0], width, sumSource)
	if s.shader, err = d.NewShader("sum", source); err != nil {
		return nil, err
	}
	if s.layout, err = d.BindLayout(NewLayout(StageCompute).Storage(0).Storage(1)); err != nil {
		return nil, err
	}
	for entry, pipeline := range map[string]**ComputePipeline{"fold": &s.fold, "scan": &s.scan} {
		config := ComputeConfig{Label: entry, Shader: s.shader, Entry: entry, Layouts: []*BindLayout{s.layout}}
		if *pipeline, err = d.ComputePipeline(config); err != nil {
			return nil, err
		}
	}
	s.zero, err = d.NewBuffer(BufferConfig{Label: "zero", Size: 4 * width, Usage: UsageStorage})
	return s, err
}

// Sum records commands that add up the first n values of a storage buffer, and
// put the result, one value, into total at an offset.
func (s *summer) Sum(e *Encoder, total *Buffer, offset int, values *Buffer, n int) (err error) {
	if n == 0 {
		values = s.zero
	}
	for level := 0; n != 0 && n != 1; level, n = level+1, blocksIn(n) {
		if values, err = s.foldLevel(e, level, values, n); err != nil {
			return err
		}
	}
	e.Copy(total, offset, values, 0, 4*s.width)
	return nil
}

// PrefixSum records commands that replace each of the first n values of a
// storage buffer with the sum of those before it.
func (s *summer) PrefixSum(e *Encoder, values *Buffer, n int) error {
	return s.prefixSum(e, 0, values, n)
}

func (s *summer) prefixSum(e *Encoder, level int, values *Buffer, n int) (err error) {
	starts := s.zero
	if n > sumBlock {
		if starts, err = s.foldLevel(e, level, values, n); err == nil {
			err = s.prefixSum(e, level+1, starts, blocksIn(n))
		}
		if err != nil {
			return err
		}
	}
	return s.run(e, s.scan, values, starts, n)
}

func blocksIn(n int) int { return (n + sumBlock - 1) / sumBlock }

// foldLevel returns the buffer that will hold the sum of each block.
func (s *summer) foldLevel(e *Encoder, level int, values *Buffer, n int) (*Buffer, error) {
	if level == len(s.levels) {
		s.levels = append(s.levels, nil)
	}
	config := BufferConfig{Label: "sums of blocks", Size: 4 * s.width * max(1, blocksIn(n)), Usage: UsageStorage}
	if err := s.device.fit(&s.levels[level], config); err != nil {
		return nil, err
	}
	return s.levels[level], s.run(e, s.fold, values, s.levels[level], n)
}

// run dispatches over n values, in parts that fit a binding and a dispatch.
func (s *summer) run(e *Encoder, pipeline *ComputePipeline, values, blocks *Buffer, n int) error {
	limits, size := s.device.Limits(), 4*s.width
	if n < 0 || n > values.Size()/size {
		return failure(CodeMisuse, "%s does not hold %d values of %d bytes", &values.object, n, size)
	}
	aligned := limits.StorageAlignment / 4
	most := min(limits.Workgroups, limits.StorageBindingBytes/(sumBlock*size)) / aligned * aligned * sumBlock
	pass := e.BeginCompute("sum")
	defer pass.End()
	pass.SetPipeline(pipeline)
	for first := 0; first < n; first += most {
		count := min(most, n-first)
		table, err := s.device.BindTable(s.layout, values.Part(first*size, count*size), blocks.Part(first/sumBlock*size, blocksIn(count)*size))
		if err != nil {
			return err
		}
		pass.SetTable(PerFrame, table)
		pass.Dispatch(blocksIn(count), s.width, 1)
	}
	return nil
}

// Close frees the summer's shader and buffers.
func (s *summer) Close() {
	if s.shader != nil {
		s.shader.Close()
	}
	closeBuffers(append(s.levels, s.zero)...)
}
