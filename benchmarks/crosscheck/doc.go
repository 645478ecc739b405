// Package crosscheck tests Atoll against independent libraries. It lives in this
// module so that they stay out of users' dependency graphs.
package crosscheck
