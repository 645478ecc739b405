package settings

import (
	"fmt"

	"github.com/atoll/atoll/diagnostics"
)

// CheckCount refuses a setting that is neither from 1 to most nor 0, which stands
// for its default.
func CheckCount(key string, value, most int) error {
	if value < 0 || value > most {
		return diagnostics.BadSetting(key, fmt.Sprintf("must be from 1 to %d, or 0 for the default, not %d", most, value))
	}
	return nil
}
