package layout_test

import (
	"errors"
	"testing"

	"github.com/atoll/atoll/layout"
)

func TestErrorsHaveCodes(t *testing.T) {
	type loop []loop
	endless := make(loop, 1)
	endless[0] = endless
	wide, err := layout.Of[int64]().Schema()
	if err != nil {
		t.Fatal(err)
	}
	failure := func(_ any, err error) error { return err }
	for code, err := range map[error]error{
		layout.CodeBadType:  failure(layout.Encode(nil, new(chan int))),
		layout.CodeBadValue: failure(layout.Encode(nil, &endless)),
		layout.CodeBadData:  failure(layout.Decode(nil, new(int))),
		layout.CodeMismatch: failure(layout.NewConverter(wide, layout.Of[int8](), layout.FieldChanges{})),
	} {
		if !errors.Is(err, code) {
			t.Errorf("got %v, want %v", err, code)
		}
	}
}
