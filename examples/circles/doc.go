// Package circles is the circles benchmark of Chisholm, Richmond and Maddock
// (2016), in the fixed-density form that FLAME GPU 2 publishes: agents that
// repel each other when close and attract a little further off, and so gather
// into hollow balls.
//
// systems.go is the model on a [spatial.Grid], pull.go its inner loop, and
// model.go its command line. Package circles/wgsl runs it on a GPU.
package circles
