package diagnostics

const (
	MaxCapacity    = maxCapacity
	MaxDepth       = maxDepth
	MaxSubscribers = maxSubscribers
)
