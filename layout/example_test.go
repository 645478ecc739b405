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

func ExampleSchema_Leaves() {
	type Vector struct{ X, Y float32 }
	type Ship struct {
		Vector
		Cargo []string
	}
	data, _ := layout.Encode(nil, &Ship{Vector{1.5, 2}, []string{"ore"}})
	schema, _ := layout.Of[Ship]().Schema()
	fmt.Println(schema)
	_, _ = schema.Leaves(data, func(path, text string) { fmt.Println(path, text) })
	// Output:
	// ["struct","X","float32","Y","float32","Cargo",["slice","string"]]
	// .X 1.5
	// .Y 2
	// .Cargo.len 1
	// .Cargo[0] "ore"
}

func ExampleConverter() {
	type Before struct {
		HP    int16
		Title string
	}
	type After struct {
		Shield float32
		Health int64
	}
	data, _ := layout.Encode(nil, &Before{HP: 70, Title: "scout"})
	saved, _ := layout.Of[Before]().Schema()

	changes := layout.FieldChanges{Renamed: map[string]string{"HP": "Health"}}
	_, err := layout.NewConverter(saved, layout.Of[After](), changes)
	fmt.Println(err)

	changes.Dropped = []string{"Title"}
	converter, _ := layout.NewConverter(saved, layout.Of[After](), changes)
	units := []After{{Shield: 1}}
	_, err = converter.Decode(layout.ColumnOf(units), data)
	fmt.Println(units, err)
	// Output:
	// layout: layout_test.After.Title was saved, but no field is left for it; give "Title" its new name in Renamed, or list it in Dropped to let its data go
	// [{1 70}] <nil>
}
