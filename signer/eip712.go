package signer

import (
	"encoding/binary"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
)

// polygon is the id of the chain on which Polymarket settles.
const polygon = 137

// hashWords is EIP-712's hashStruct: a type's hash, then each field as one word.
func hashWords(words ...common.Hash) common.Hash {
	const mostWords = 12 // an order's; more would only be allocated
	encoded := make([]byte, 0, mostWords*common.HashLength)
	for _, word := range words {
		encoded = append(encoded, word[:]...)
	}
	return crypto.Keccak256Hash(encoded)
}

func typedDigest(domain, message common.Hash) common.Hash {
	return crypto.Keccak256Hash([]byte{0x19, 0x01}, domain[:], message[:])
}

func textWord(text string) common.Hash { return crypto.Keccak256Hash([]byte(text)) }

func addressWord(address common.Address) common.Hash { return common.BytesToHash(address[:]) }

func numberWord(n uint64) (word common.Hash) {
	binary.BigEndian.PutUint64(word[common.HashLength-8:], n)
	return word
}
