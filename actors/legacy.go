package actors

// Resident is KeepGoroutine.
func Resident() Option { return KeepGoroutine() }
