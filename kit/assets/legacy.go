package assets

// Release is the old name of Close.
func (h *Handle[T]) Release() { h.Close() }
