package signer

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"uuid"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/crypto"
	"golang.org/x/crypto/scrypt"
)

// The failures of an encrypted key that asking the user can mend.
var (
	ErrPassphraseNeeded = errors.New("the wallet key is encrypted; give its passphrase")
	ErrWrongPassphrase  = errors.New("the passphrase does not open this keystore; check it and try again")
)

var errKeystore = errors.New("this JSON is not a whole version 3 Ethereum keystore; copy the file again, or " + useWalletKey)

const (
	keystoreVersion = 3
	keystoreCipher  = "aes-128-ctr"
	stretchedLength = 32 // the cipher's key, then the MAC's

	// go-ethereum's standard cost: 256 MiB and about a second.
	scryptCost  = 1 << 18
	scryptBlock = 8
	// A file that asks for more than these is taken for damaged.
	maxScryptWork   = 4 * scryptCost * scryptBlock
	maxPBKDF2Rounds = 1 << 24
)

// keystore is Web3 Secret Storage, as go-ethereum writes it. Its own package
// for that would add the start-up of a pairing library to every command.
type keystore struct {
	Address string `json:"address"`
	Crypto  struct {
		Cipher       string   `json:"cipher"`
		Ciphertext   hexBytes `json:"ciphertext"`
		CipherParams struct {
			IV hexBytes `json:"iv"`
		} `json:"cipherparams"`
		KDF       string     `json:"kdf"`
		KDFParams stretching `json:"kdfparams"`
		MAC       hexBytes   `json:"mac"`
	} `json:"crypto"`
	ID      string `json:"id"`
	Version int    `json:"version"`
}

type stretching struct {
	Length int      `json:"dklen"`
	Salt   hexBytes `json:"salt"`
	N      uint32   `json:"n,omitempty"`
	R      uint16   `json:"r,omitempty"`
	P      uint16   `json:"p,omitempty"`
	Rounds int      `json:"c,omitempty"`
	PRF    string   `json:"prf,omitempty"`
}

type hexBytes []byte

func (b hexBytes) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, b), nil }

func (b *hexBytes) UnmarshalText(text []byte) (err error) {
	*b, err = hex.AppendDecode(nil, text)
	return err
}

// Keystore encrypts the key as a file that ParseWalletKey, go-ethereum and most
// wallets can open. It takes about a second, by design.
func (k *WalletKey) Keystore(passphrase Secret) ([]byte, error) {
	return k.keystore(passphrase, scryptCost)
}

func (k *WalletKey) keystore(passphrase Secret, cost uint32) ([]byte, error) {
	if passphrase.Reveal() == "" {
		return nil, errors.New("an empty passphrase protects nothing; choose one")
	}
	file := keystore{Address: hex.EncodeToString(k.address[:]), ID: uuid.New().String(), Version: keystoreVersion}
	c := &file.Crypto
	c.Cipher, c.CipherParams.IV = keystoreCipher, randomBytes(aes.BlockSize)
	c.KDF, c.KDFParams = "scrypt", stretching{Length: stretchedLength, Salt: randomBytes(32), N: cost, R: scryptBlock, P: 1}
	if err := file.seal(k, passphrase); err != nil {
		return nil, err
	}
	return json.Marshal(file)
}

func (f *keystore) seal(key *WalletKey, passphrase Secret) error {
	stream, macKey, err := f.unlock(passphrase)
	if err != nil {
		return err
	}
	c := &f.Crypto
	c.Ciphertext = crypto.FromECDSA(key.private())
	stream.XORKeyStream(c.Ciphertext, c.Ciphertext)
	c.MAC = crypto.Keccak256(macKey, c.Ciphertext)
	return nil
}

func randomBytes(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.Read(b) // documented never to fail
	return b
}

func openKeystore(text string, passphrase Secret) (*WalletKey, error) {
	var file keystore
	c := &file.Crypto
	if json.Unmarshal([]byte(text), &file) != nil || file.Version != keystoreVersion ||
		c.Cipher != keystoreCipher || len(c.CipherParams.IV) != aes.BlockSize || len(c.Ciphertext) > common.HashLength {
		return nil, errKeystore
	}
	stream, macKey, err := file.unlock(passphrase)
	if err != nil {
		return nil, errKeystore
	}
	if subtle.ConstantTimeCompare(crypto.Keccak256(macKey, c.Ciphertext), c.MAC) != 1 {
		if passphrase.Reveal() == "" {
			return nil, ErrPassphraseNeeded
		}
		return nil, ErrWrongPassphrase
	}
	stream.XORKeyStream(c.Ciphertext, c.Ciphertext)
	// Old wallets left out a key's leading zeros.
	key, err := newWalletKey(common.LeftPadBytes(c.Ciphertext, common.HashLength))
	// The MAC does not cover the IV, so only the address shows damage there.
	if err != nil || file.Address != "" && common.HexToAddress(file.Address) != key.address {
		return nil, errKeystore
	}
	return key, nil
}

func (f *keystore) unlock(passphrase Secret) (stream cipher.Stream, macKey []byte, err error) {
	stretched, err := f.Crypto.KDFParams.stretch(f.Crypto.KDF, passphrase)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(stretched[:stretchedLength/2])
	if err != nil {
		return nil, nil, err
	}
	return cipher.NewCTR(block, f.Crypto.CipherParams.IV), stretched[stretchedLength/2:], nil
}

func (s stretching) stretch(kdf string, passphrase Secret) ([]byte, error) {
	switch work := uint64(s.N) * uint64(s.R) * uint64(s.P); {
	case kdf == "scrypt" && work > 0 && work <= maxScryptWork:
		return scrypt.Key([]byte(passphrase.Reveal()), s.Salt, int(s.N), int(s.R), int(s.P), stretchedLength)
	case kdf == "pbkdf2" && s.PRF == "hmac-sha256" && s.Rounds > 0 && s.Rounds <= maxPBKDF2Rounds:
		return pbkdf2.Key(sha256.New, passphrase.Reveal(), s.Salt, s.Rounds, stretchedLength)
	}
	return nil, errKeystore
}
