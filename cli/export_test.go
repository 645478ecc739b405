package cli

// JobOf returns what a run would send to other nodes.
func JobOf(s *Simulation) Job { return s.definition.job() }
