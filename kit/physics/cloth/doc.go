// Package cloth moves sheets, ropes and meshes by position-based dynamics. They
// fall by the world's gravity and slide on the shapes of package physics, but do
// not push those, nor meet each other or themselves.
//
//	err := cloth.Add(world, cloth.Config{}) // after physics.Add
//	flag, err := cloth.Sheet(corner, across, down, 32, 24)
//	flag.Pinned[0], flag.Pinned[31] = true, true
//	ecs.Spawn(world, flag)
//
// A cloth is one component of one entity, and its Positions and Triangles are a
// mesh to draw. The result has the same bits on any number of shards, on any CPU
// and across a snapshot.
//
// Call [Add] from the goroutine that uses the world. All else is plain values.
package cloth
