package feeds

import (
	"encoding/binary"
	"math/bits"
)

// Index finds what a ticker or a token id stands for. It is a map behind a
// cache that hashes only a few words of a name, which makes the usual lookup
// several times cheaper. Names that collide cost a map lookup and no more.
// The zero Index is empty.
type Index[T any] struct {
	entries map[string]*indexEntry[T]
	cache   []*indexEntry[T] // its length is a power of two
}

type indexEntry[T any] struct {
	name  string
	value T
}

// Find returns the value for name, or the zero T.
func (x *Index[T]) Find(name []byte) (value T) {
	if len(x.cache) == 0 {
		return value
	}
	slot := &x.cache[sketch(name)&uint64(len(x.cache)-1)]
	if e := *slot; e != nil && e.name == string(name) {
		return e.value
	}
	if e := x.entries[string(name)]; e != nil {
		*slot = e
		return e.value
	}
	return value
}

// Set gives name a value.
func (x *Index[T]) Set(name string, value T) {
	const slotsPerName = 8
	if x.entries == nil {
		x.entries = map[string]*indexEntry[T]{}
	}
	x.Delete(name)
	x.entries[name] = &indexEntry[T]{name, value}
	if want := slotsPerName * len(x.entries); want > len(x.cache) {
		x.cache = make([]*indexEntry[T], 1<<bits.Len(uint(want)))
	}
}

// Delete forgets name.
func (x *Index[T]) Delete(name string) {
	if x.entries[name] != nil {
		delete(x.entries, name)
		x.cache[sketch([]byte(name))&uint64(len(x.cache)-1)] = nil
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
