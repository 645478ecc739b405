package ecs

import (
	"cmp"
	"maps"
	"slices"
)

// relationIndex finds the sources of a target. It follows from the components
// alone, and catches up with them as notices are settled.
type relationIndex struct {
	offset  uintptr
	cascade bool
	links   map[Entity]*sourceList // by source
	targets map[Entity]*sourceList
	stale   map[*sourceList]struct{} // those with several blocks and an outdated copy
	usage   usage                    // of links
}

// blockSources bounds what one change to a sourceList has to move.
const blockSources = 256

// sourceList is the sources of one target in index order, cut into blocks of
// which none is empty.
type sourceList struct {
	target Entity
	blocks [][]Entity
	flat   []Entity // a copy of all blocks, if there are several and a system reads them
}

func newRelationIndex(offset uintptr, cascade bool) *relationIndex {
	return &relationIndex{offset: offset, cascade: cascade, links: map[Entity]*sourceList{}, targets: map[Entity]*sourceList{}}
}

func (x *relationIndex) add(source, target Entity) {
	list := x.targets[target]
	if list == nil {
		list = &sourceList{target: target, blocks: [][]Entity{{source}}}
		x.targets[target] = list
	} else {
		list.insert(source)
		x.touch(list)
	}
	x.links[source] = list
}

func (x *relationIndex) remove(source Entity) {
	list := x.links[source]
	if list == nil {
		return
	}
	x.usage.note(len(x.links))
	delete(x.links, source)
	list.delete(source)
	x.touch(list)
	if len(list.blocks) == 0 {
		delete(x.targets, list.target)
	}
}

func (x *relationIndex) touch(list *sourceList) {
	if len(list.blocks) > 1 {
		put(&x.stale, list, struct{}{})
	} else {
		delete(x.stale, list)
		list.flat = nil
	}
}

// flatten readies the index for sourcesOf.
func (x *relationIndex) flatten() {
	for list := range x.stale {
		list.flat = slices.AppendSeq(list.flat[:0], list.all)
	}
	clear(x.stale)
}

func (x *relationIndex) sourcesOf(target Entity) []Entity {
	switch list := x.targets[target]; {
	case list == nil:
		return nil
	case len(list.blocks) == 1:
		return slices.Clip(list.blocks[0])
	default:
		return slices.Clip(list.flat)
	}
}

// shrink makes the maps anew, since one never gives back its memory.
func (x *relationIndex) shrink(forget bool) {
	if x.usage.oversized(len(x.links), forget) {
		x.links, x.targets, x.stale = maps.Collect(maps.All(x.links)), maps.Collect(maps.All(x.targets)), nil
		for _, list := range x.targets {
			list.blocks, list.flat = slices.Collect(slices.Chunk(slices.Collect(list.all), blockSources)), nil
			x.touch(list)
		}
	}
}

func (l *sourceList) all(yield func(Entity) bool) {
	for _, block := range l.blocks {
		for _, source := range block {
			if !yield(source) {
				return
			}
		}
	}
}

// search returns where a source is, or belongs.
func (l *sourceList) search(source Entity) (block, place int) {
	block, _ = slices.BinarySearchFunc(l.blocks[:len(l.blocks)-1], source, func(b []Entity, e Entity) int { return byIndex(b[len(b)-1], e) })
	place, _ = slices.BinarySearchFunc(l.blocks[block], source, byIndex)
	return block, place
}

func (l *sourceList) insert(source Entity) {
	i, place := l.search(source)
	block := slices.Insert(l.blocks[i], place, source)
	if l.blocks[i] = block; len(block) > blockSources {
		half := len(block) / 2
		l.blocks = slices.Replace(l.blocks, i, i+1, slices.Clone(block[:half]), slices.Clone(block[half:]))
	}
}

func (l *sourceList) delete(source Entity) {
	i, place := l.search(source)
	if l.blocks[i] = slices.Delete(l.blocks[i], place, place+1); len(l.blocks[i]) == 0 {
		l.blocks = slices.Delete(l.blocks, i, i+1)
	}
}

func byIndex(a, b Entity) int {
	return cmp.Or(cmp.Compare(a.Index(), b.Index()), cmp.Compare(a.Generation(), b.Generation()))
}
