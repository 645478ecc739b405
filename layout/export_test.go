package layout

const (
	MaxDepth       = maxDepth
	MaxSchemaBytes = maxSchemaBytes
)
