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
	entries map[string]*indexEntry[T]
	cache   [][2]*indexEntry[T] // its length is a power of two
}

// indexEntry has its name within it, which saves a cache miss. A longer one than
// fits is found only through the map.
type indexEntry[T any] struct {
	value  T
	length int
	name   [104]byte
}

func (e *indexEntry[T]) is(name []byte) bool {
	return e != nil && e.length == len(name) && len(name) <= len(e.name) && string(e.name[:len(name)]) == string(name)
}

// Find returns the value for name, or the zero T.
func (x *Index[T]) Find(name []byte) (value T) {
	if len(x.cache) == 0 {
		return value
	}
	pair := x.pair(name)
	for _, e := range pair {
		if e.is(name) {
			return e.value
		}
	}
	e := x.entries[string(name)]
	if e == nil {
		return value
	}
	pair[0], pair[1] = e, pair[0]
	return e.value
}

func (x *Index[T]) pair(name []byte) *[2]*indexEntry[T] {
	return &x.cache[sketch(name)&uint64(len(x.cache)-1)]
}

// Set gives name a value.
func (x *Index[T]) Set(name string, value T) {
	const pairsPerName = 4
	if x.entries == nil {
		x.entries = map[string]*indexEntry[T]{}
	}
	x.Delete(name)
	x.entries[name] = &indexEntry[T]{value: value, length: len(name)}
	copy(x.entries[name].name[:], name)
	if want := pairsPerName * len(x.entries); want > len(x.cache) {
		x.cache = make([][2]*indexEntry[T], 1<<bits.Len(uint(want)))
	}
}

// Delete forgets name.
func (x *Index[T]) Delete(name string) {
	if x.entries[name] != nil {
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
