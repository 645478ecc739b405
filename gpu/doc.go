// Package gpu runs compute and render work on a GPU through WebGPU. It loads
// wgpu-native 27 at run time, so programs build without cgo and start without
// it. [Doctor] says what a machine lacks, and how to get it.
//
// [Open] makes a [Device], and the device makes all else. The package is in
// levels. Each is usable without those above it, and Raw gives the WebGPU
// handle of an object. Only calls with those depend on the library's version.
//
//  0. [Device]: the adapter, its limits and features, errors and loss.
//  1. Memory: [Buffer], a [Pool] of transient ones, textures and samplers.
//  2. Vertex streams, targets and [PingPong] buffers.
//  3. [BindLayout] and [BindTable]: what a shader sees in each [Slot].
//  4. [Shader] and pipelines, built in line or in the background, and cached.
//  5. [Encoder], its passes, and a graph that orders them.
//
// A frame records commands in an encoder and submits them, and allocates nothing:
//
//	pass := encoder.BeginCompute("move")
//	pass.SetPipeline(pipeline)
//	pass.SetTable(gpu.PerFrame, table)
//	pass.Dispatch(groups, 1, 1)
//	pass.End()
//	err := encoder.Submit()
//
// Commands return no error. If one is invalid, Submit says why and runs none,
// and the next frame works. Objects are freed by their Close or the device's,
// never by the garbage collector.
//
// A device and its objects are for one goroutine at a time. To share a device,
// [Spawn] an [Actor], which owns it on one thread. Each [Client] queues [Work]
// for it and gets a [Future] back, has a memory budget and a priority, and is
// told to rebuild when a lost device has been replaced.
package gpu
