package particles

import "github.com/atoll/atoll/random"

// Without this file, Add and AddEmitters take a Config, and seedOf(config) is config.Seed.
type legacyConfig interface{ Config | random.Seed }

func seedOf(config any) random.Seed {
	if seed, ok := config.(random.Seed); ok {
		return seed
	}
	return config.(Config).Seed
}
