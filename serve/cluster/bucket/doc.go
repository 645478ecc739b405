// Package bucket keeps a cluster's worlds in object storage, through
// gocloud.dev/blob. Import the driver that you need, such as
// gocloud.dev/blob/s3blob, and give [New] a bucket.
//
// Fencing needs a write that fails if its object exists:
//
//   - s3blob, gcsblob and azureblob send that condition to the server. One that
//     only imitates S3 may ignore it, so cluster.Host tests it first.
//   - memblob checks under its lock, and serves one process.
//   - fileblob checks and renames in two steps, under a lock that other processes
//     do not see. New refuses it: use cluster.DirStore.
//
// An object cannot be appended to, so a file that grows is a run of objects:
// its key, "~" and a rising number of 16 hex digits.
//
// Any goroutine may use the store.
package bucket
