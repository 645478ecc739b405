package actors

const (
	MaxLinks   = maxLinks
	MaxPending = maxPending
)

type RecordLog = recordLog

var NewRecordLog = newRecordLog
