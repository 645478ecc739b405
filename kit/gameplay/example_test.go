package gameplay_test

import (
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/atoll/atoll/kit/gameplay"
)

// Hero is the facts that the files can ask about.
type Hero struct {
	Gold      float32
	Level     int
	Swords    uint8
	HasPermit bool
	Class     string
}

func ExampleRules() {
	rules, err := gameplay.LoadRules[Hero](os.DirFS("testdata"), "shop.toml")
	if err != nil {
		log.Fatal(err)
	}
	hero := Hero{Gold: 50, Swords: 1}
	verdict, _ := rules.Check("buy", hero)
	fmt.Println(verdict.Allowed, verdict.Because)
	why, _ := rules.Explain("buy", hero)
	fmt.Println(why)
	// Output:
	// false Leave your weapons outside.
	// shop.toml:10: buy is denied: Leave your weapons outside. (armed = true, HasPermit = false, Swords = 1)
}

func ExampleScript() {
	files := fstest.MapFS{"inn.toml": {Data: []byte(`
[nodes]
enter = {}
ask = { after = ["enter", "rumour"], emit = { name = "say", text = "What will it be?" } }
rumour = { after = "ask", choice = "menu", on = "1", label = "Any news?", if = "not done(rumour)", emit = { name = "say", text = "Wolves." } }
room = { after = "ask", choice = "menu", on = "2", label = "A room.", if = "gold >= 5", emit = { name = "say", text = "Sleep well." } }
`)}}
	inn, err := gameplay.LoadScript[Hero](files, "inn.toml", gameplay.Vocabulary{Effects: []string{"say"}})
	if err != nil {
		log.Fatal(err)
	}
	var talk gameplay.Progress[Hero]
	hero, say := Hero{Gold: 9}, func(e gameplay.Effect) { fmt.Println("Host:", e.Text) }
	for err = inn.Advance(&talk, hero, 0, say); err == nil; {
		offers, _ := inn.Offers(nil, &talk, hero)
		if len(offers) == 0 {
			break
		}
		fmt.Printf("You, of %d answers: %s\n", len(offers), offers[0].Label)
		err = inn.Signal(&talk, hero, offers[0].Signal, say)
	}
	// Output:
	// Host: What will it be?
	// You, of 2 answers: Any news?
	// Host: Wolves.
	// Host: What will it be?
	// You, of 1 answers: A room.
	// Host: Sleep well.
}
