package feeds

import (
	"encoding/binary"
	"math/bits"
)

// Index finds what a ticker or a token id stands for. It is a map behind a
// cache that hashes only a few words of a name, which makes the usual lookup
// several times cheaper. Three names that collide cost a map lookup and no more.
// The zero Index is empty.
type Index[T any] struct {
	entries map[string]indexEntry[T]
	// The cache holds values beside names, so that what one points to can be fetched
	// from memory while the other is compared. Its length is a power of two.
	cache [][2]indexEntry[T]
}

type indexEntry[T any] struct {
	name  string
	value T
}

// Find returns the value for name, or the zero T.
func (x *Index[T]) Find(name []byte) T {
	if len(x.cache) == 0 || len(name) == 0 { // which would match an empty place
		return x.entries[""].value
	}
	pair := x.pair(name)
	if e := &pair[0]; e.name == string(name) {
		return e.value
	}
	if e := &pair[1]; e.name == string(name) {
		return e.value
	}
	e, found := x.entries[string(name)]
	if found {
		pair[0], pair[1] = e, pair[0]
	}
	return e.value
}

func (x *Index[T]) pair(name []byte) *[2]indexEntry[T] {
	return &x.cache[sketch(name)&uint64(len(x.cache)-1)]
}

// Set gives name a value.
func (x *Index[T]) Set(name string, value T) {
	const pairsPerName = 4
	if x.entries == nil {
		x.entries = map[string]indexEntry[T]{}
	}
	x.Delete(name)
	x.entries[name] = indexEntry[T]{name, value}
	if want := pairsPerName * len(x.entries); want > len(x.cache) {
		x.cache = make([][2]indexEntry[T], 1<<bits.Len(uint(want)))
	}
}

// Delete forgets name.
func (x *Index[T]) Delete(name string) {
	if _, found := x.entries[name]; found {
		delete(x.entries, name)
		clear(x.pair([]byte(name))[:])
	}
}

// sketch hashes the start, middle and end of a name: a ticker's series, date
// and strike.
func sketch(name []byte) uint64 {
	const word, odd = 8, 0x9e3779b97f4a7c15
	if len(name) < word {
		return uint64(len(name))
	}
	last := len(name) - word
	first, middle := binary.LittleEndian.Uint64(name), binary.LittleEndian.Uint64(name[last/2:])
	hi, lo := bits.Mul64(first^bits.RotateLeft64(middle, 29)^odd, binary.LittleEndian.Uint64(name[last:])^odd)
	return hi ^ lo
}
