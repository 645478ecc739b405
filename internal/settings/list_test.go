package settings

import (
	"strings"
	"testing"
)

func TestListNamesAndWritesKeys(t *testing.T) {
	type params struct {
		DeathRate float32 `help:"in a tick"`
		Name      string
		Corner    [2]uint64
		Inner     struct{ MaxHP *int }
	}
	var got []string
	for _, s := range List(&params{DeathRate: 0.1, Name: "7", Corner: [2]uint64{1, 1 << 63}}) {
		got = append(got, s.Key+"|"+s.Text+"|"+s.TOML+"|"+s.Help)
	}
	const want = `death_rate|0.1|0.1|in a tick; name|7|"7"|; corner|[1, "9223372036854775808"]|[1, "9223372036854775808"]|; inner.max_hp|||`
	if got := strings.Join(got, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTypesetCharactersAreNamed(t *testing.T) {
	for text, named := range map[string]bool{"seed = “a”": true, "seed =\u00a01": true, `seed = "“a”" b`: false, "seed = a # it’s": false} {
		if _, err := Parse("world.toml", strings.NewReader(text), maxFileBytes); err == nil || strings.Contains(err.Error(), "curly quote") != named {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
