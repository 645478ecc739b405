// Package pipeline runs a stream of messages through typed stages. Each stage
// is an actor and each wire a link, so a full stage slows those before it, up
// to the source. It needs no ECS.
//
//	p := pipeline.New(system, "orders", config)
//	lines := pipeline.FromLines(p, "read", input)
//	orders := pipeline.Map(lines, "parse", parse)
//	priced := pipeline.Call(orders, "price", lookUpPrice)
//	pipeline.ToWriter(priced, "write", os.Stdout, encode)
//	err := p.Run(ctx)
//
// The code says what a stage does. The [Config] says, by the stage's name, how
// many workers it has and how it retries. Messages keep their order on any
// number of workers, or with [ByKey] their order within a key.
//
// A message that fails, by an error or a panic, becomes a [DeadLetter], and the
// stage goes on with the next. So does each message that an abort overtakes.
// [Source.Ack] tells a source when a message has come to either end.
//
// One goroutine builds a pipeline and starts it. From then on, any goroutine
// may use it and its stages. The function of a stage with several workers runs
// on all of them at once.
package pipeline
