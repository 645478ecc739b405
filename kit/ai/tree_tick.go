package ai

func (n *Node[C]) tick(on C, memory *slots) Status {
	status := n.run(on, memory)
	if status != Running {
		clear(memory[n.slot:n.end])
	}
	return status
}

func (n *Node[C]) run(on C, memory *slots) Status {
	switch n.kind {
	case kindDo:
		return min(n.act(on), Running)
	case kindIf:
		return successIf(n.holds(on))
	case kindWait:
		if memory[n.slot]++; memory[n.slot] > uint32(n.count) {
			return Success
		}
		return Running
	case kindSequence:
		return n.inTurn(on, memory, Success)
	case kindSelector:
		return n.inTurn(on, memory, Failure)
	case kindPriority:
		return n.byPriority(on, memory)
	case kindParallel:
		return n.together(on, memory)
	case kindWhile:
		if !n.holds(on) {
			return Failure
		}
	}
	return n.decorate(n.children[0].tick(on, memory), memory)
}

// decorate turns the status of an only child into its parent's.
func (n *Node[C]) decorate(status Status, memory *slots) Status {
	switch {
	case n.kind == kindNot && status != Running:
		return successIf(status == Failure)
	case n.kind == kindRepeat && status == Success:
		if n.count == 0 {
			return Running
		}
		if memory[n.slot]++; memory[n.slot] < uint32(n.count) {
			return Running
		}
	case n.kind == kindTimeout && status == Running:
		if memory[n.slot]++; memory[n.slot] >= uint32(n.count) {
			return Failure
		}
	}
	return status
}

// inTurn goes on to the next child for as long as each ends in onward.
func (n *Node[C]) inTurn(on C, memory *slots, onward Status) Status {
	for child := &memory[n.slot]; int(*child) < len(n.children); *child++ {
		if status := n.children[*child].tick(on, memory); status != onward {
			return status
		}
	}
	return onward
}

func (n *Node[C]) byPriority(on C, memory *slots) Status {
	// The children share slots, so the running one's are put aside while others are tried.
	before := *memory
	clear(memory[n.slot:n.end])
	for i := range n.children {
		if i == int(before[n.slot]) {
			*memory = before
		}
		if status := n.children[i].tick(on, memory); status != Failure {
			memory[n.slot] = uint32(i)
			return status
		}
	}
	return Failure
}

func (n *Node[C]) together(on C, memory *slots) Status {
	succeeded, all := &memory[n.slot], Success
	for i := range n.children {
		if *succeeded>>i&1 != 0 {
			continue
		}
		switch n.children[i].tick(on, memory) {
		case Failure:
			return Failure
		case Success:
			*succeeded |= 1 << i
		case Running:
			all = Running
		}
	}
	return all
}

func successIf(holds bool) Status {
	if holds {
		return Success
	}
	return Failure
}
