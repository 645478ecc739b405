// Package game is the arena's world and its bots. Players eat pellets to grow,
// and smaller players too; gems are worth more, but show only from nearby.
//
// [Setup] is a room's setup function, and [Dial] fills rooms with bots that
// join over WebSocket as browsers do. Any goroutine may call either.
package game
