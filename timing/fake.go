package timing

// Fake is time that moves only when a test says so.
type Fake struct{}
