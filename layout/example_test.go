package layout_test

import (
	"fmt"

	"github.com/atoll/atoll/layout"
)

func Example() {
	type Particle struct {
		Position [3]float32
		Mass     float32
	}
	for _, field := range layout.Of[Particle]().Fields() {
		fmt.Println(field.Name, field.Type, "at", field.Offset)
	}
	fmt.Println(layout.Float32s([]Particle{{Mass: 1}, {Mass: 2}}))
	// Output:
	// Position [3]float32 at 0
	// Mass float32 at 12
	// [0 0 0 1 0 0 0 2]
}
