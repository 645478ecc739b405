//go:build wasip1

// Go is a guest with the kernels move and hunt. Package guests says how to
// build it.
package main

import "unsafe"

func main() {}

type vector struct{ x, y, z float32 }

//go:wasmexport move_layout
func moveLayout() unsafe.Pointer {
	return text(`
		write Position 12 X:f32@0 Y:f32@4 Z:f32@8
		read Velocity 12 X:f32@0 Y:f32@4 Z:f32@8` + "\x00")
}

//go:wasmexport move
func move(address unsafe.Pointer) {
	f := (*frame)(address)
	positions, step := column[vector](f, 0), float32(f.step)
	for i, v := range column[vector](f, 1) {
		p := &positions[i]
		p.x, p.y, p.z = p.x+v.x*step, p.y+v.y*step, p.z+v.z*step
	}
}

type wolf struct {
	prey   entity
	hunger int32
	fed    bool
}

// The ports of hunt.
const (
	wolvesPort = iota
	entitiesPort
	meatPort
	sheepPort
	appetitePort
	spawnPort
	despawnPort
	addCubPort
	removeCubPort
	bitePort
)

//go:wasmexport hunt_layout
func huntLayout() unsafe.Pointer {
	return text(`
		write Wolf 16 Prey:u64@0 Hunger:i32@8 Fed:bool@12
		entities
		lookup Sheep 4 Meat:i32@0
		holders
		resource Season 4 Appetite:i32@0
		spawn Wolf 16 Prey:u64@0 Hunger:i32@8 Fed:bool@12
		despawn
		add Cub 8 Born:u64@0
		remove Cub
		send Bite 4 Depth:i32@0` + "\x00")
}

//go:wasmexport hunt
func hunt(address unsafe.Pointer) {
	f := (*frame)(address)
	wolves, meat, sheep := column[wolf](f, wolvesPort), column[int32](f, meatPort), column[entity](f, sheepPort)
	appetite := column[int32](f, appetitePort)[0]
	for i, self := range column[entity](f, entitiesPort) {
		w := &wolves[i]
		row := find(sheepPort, w.prey)
		w.hunger += appetite
		if w.fed = row >= 0; w.fed {
			w.hunger -= meat[row]
			order(bitePort, w.prey, int32(1))
			effect(removeCubPort, self, nil)
		} else if len(sheep) > 0 {
			w.prey = sheep[(self+f.tick)%uint64(len(sheep))]
		}
		if w.hunger >= 100 {
			effect(despawnPort, self, nil)
		} else if w.hunger < 0 {
			w.hunger = 50
			order(addCubPort, order(spawnPort, 0, wolf{hunger: 50}), f.tick)
		}
	}
}
