// Package must lets a test use a result whose error it has no reason to expect.
package must

// Get returns the value, or panics with the error.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
