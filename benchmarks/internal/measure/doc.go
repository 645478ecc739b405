// Package measure runs our code and its baselines in turns, takes medians
// over the rounds, and holds the figures against targets.
//
// A group registers its benchmarks from its own file:
//
//	func init() {
//		measure.Register("actors", measure.Benchmark{
//			Name: "link, one by one",
//			Item: "message",
//			Ours: link,
//			Baselines: []measure.Baseline{
//				{Name: "buffered channel", Work: channel, Target: measure.Faster(5)},
//			},
//			Limits: []measure.Limit{measure.AllocationsAtMost(0)},
//		})
//	}
//
//	func link(r *measure.Round) {
//		system, err := actors.NewSystem(actors.Config{}) // set-up is not timed
//		r.Check(err)
//		defer system.Close(context.Background())
//		r.Repeat(100_000, func() { /* send 100,000 messages and wait for them */ })
//	}
//
// Everything here belongs to the goroutine that calls [Main].
package measure
