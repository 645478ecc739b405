package layout

// Holder is Fetcher.
type Holder = Fetcher
