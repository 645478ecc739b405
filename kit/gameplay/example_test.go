package gameplay_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/atoll/atoll/ecs"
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

const shopFile = `
define.price = "12 - level / 2"

[actions]
trade = { allow = "swords == 0 or has_permit" }
buy = [
  { needs = "trade" },
  { deny = "gold < price", because = "You cannot afford it." },
  { allow = true },
]
`

func ExampleRules() {
	files, hero := fstest.MapFS{"shop.toml": {Data: []byte(shopFile)}}, Hero{Gold: 3, Level: 4}
	rules, err := gameplay.LoadRules[Hero](files, "shop.toml")
	check(err)
	verdict, err := rules.Check("buy", hero) // Allowed, Because; no allocation
	check(err)
	why, err := rules.Explain("buy", hero)
	check(err)
	fmt.Println(verdict.Allowed, verdict.Because)
	fmt.Println(why)
	// Output:
	// false You cannot afford it.
	// shop.toml:8: buy is denied: You cannot afford it. (Gold = 3, price = 10, Level = 4)
}

const wolvesFile = `
variables.pelts = 0

[nodes]
accept = { on = "yes", label = "I will." }
kill = { after = "accept", on = "wolf", repeat = true, set.pelts = "pelts + 1" }
report = { after = "accept", choice = "outcome", on = "talk", if = "pelts >= 3" }
dusk = { after = "accept", choice = "outcome", wait = "5m", emit = "fail" }
reward = { after = "report", delay = "2s", emit = { name = "pay", value = "10 * pelts" } }
`

// A hero takes a quest, kills three wolves and is paid.
func ExampleAdd() {
	ctx := context.Background()
	world, err := ecs.NewWorld(ecs.Config{})
	check(err)
	defer world.Close(ctx)
	files := fstest.MapFS{"wolves.toml": {Data: []byte(wolvesFile)}}
	signals, effects := []string{"yes", "wolf", "talk"}, []string{"pay", "fail"}

	quest, err := gameplay.LoadScript[Hero](files, "wolves.toml", gameplay.Vocabulary{Signals: signals, Effects: effects})
	check(err)
	err = gameplay.Add(world, "wolves", quest) // for each entity with a Hero and a Progress[Hero]
	check(err)
	e, err := ecs.Spawn(world, Hero{})
	check(err)
	check(ecs.Add[gameplay.Progress[Hero]](world, e))

	for _, signal := range []string{"yes", "wolf", "wolf", "wolf", "talk", "talk"} {
		err = ecs.SendTo(world, e, gameplay.Signal[Hero]{Name: signal}) // or an ecs.Sender
		check(err)
		check(world.Step(ctx, 2))
	}
	done := ecs.Drain[gameplay.Effect](world, nil) // Entity, Node, Name, Text, Value
	fmt.Println(len(done), done[0].Name, done[0].Value)
	// Output: 1 pay 30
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
	check(err)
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

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
