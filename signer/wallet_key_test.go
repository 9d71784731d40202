package signer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	gethstore "github.com/ethereum/go-ethereum/accounts/keystore"
	"github.com/ethereum/go-ethereum/common"
	"golang.org/x/text/encoding/unicode"

	"github.com/sf-engine/sf/internal/must"
)

// The first account of Hardhat's test chain, whose key is public.
const (
	walletHex     = "ac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80"
	walletAddress = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266"
	cheapScrypt   = 1 << 4
)

func testWalletKey() *WalletKey { return must.Get(ParseWalletKey([]byte(walletHex), Secret{})) }

func TestWalletKeysAsPeopleHaveThem(t *testing.T) {
	key, passphrase := testWalletKey(), NewSecret("correct horse")
	byGeth := string(must.Get(gethstore.EncryptKey(&gethstore.Key{Address: key.address, PrivateKey: key.private()}, "correct horse", cheapScrypt, 1)))
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, file := range map[string]string{
		"bare": walletHex, "0x": "0x" + walletHex + "\n", "capitals": "0X" + strings.ToUpper(walletHex),
		"Notepad": "\ufeff0x" + walletHex + "\r\n", "PowerShell": must.Get(utf16.String(walletHex + "\r\n")),
		"quoted": ` "0x` + walletHex + `" `, "wrapped": walletHex[:40] + "\n" + walletHex[40:],
		"go-ethereum's keystore": byGeth, "keystore from Notepad": "\ufeff" + byGeth + "\r\n",
		"our keystore": string(must.Get(key.keystore(passphrase, cheapScrypt))),
	} {
		if got, err := ParseWalletKey([]byte(file), passphrase); err != nil || got.Address().Hex() != walletAddress {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestGoEthereumOpensOurKeystore(t *testing.T) {
	file := must.Get(testWalletKey().keystore(NewSecret("correct horse"), cheapScrypt))
	if key, err := gethstore.DecryptKey(file, "correct horse"); err != nil || key.Address.Hex() != walletAddress || bytes.Contains(file, []byte(walletHex)) {
		t.Errorf("%s: %v", file, err)
	}
	if _, err := testWalletKey().Keystore(Secret{}); err == nil {
		t.Error("an empty passphrase was taken")
	}
}

func TestPBKDF2Keystore(t *testing.T) {
	var file keystore
	c := &file.Crypto
	file.Version, file.ID, c.Cipher, c.CipherParams.IV = keystoreVersion, keyID, keystoreCipher, make([]byte, 16)
	c.KDF, c.KDFParams = "pbkdf2", stretching{Length: 32, Salt: []byte("salt"), Rounds: 10, PRF: "hmac-sha256"}
	must.Get(0, file.seal(testWalletKey(), NewSecret("p")))
	text := must.Get(json.Marshal(file))
	if must.Get(gethstore.DecryptKey(text, "p")).Address != must.Get(ParseWalletKey(text, NewSecret("p"))).Address() {
		t.Error("go-ethereum reads another key")
	}
}

func TestWrongWalletFiles(t *testing.T) {
	locked := string(must.Get(testWalletKey().keystore(NewSecret("right"), cheapScrypt)))
	iv := strings.Index(locked, `"iv":"`) + len(`"iv":"`)
	for _, c := range []struct {
		file, passphrase string
		want             error
	}{
		{"", "", errNoWalletKey},
		{"PRIVATE_KEY=" + walletHex, "", errNoWalletKey},
		{walletAddress, "", errAddress},
		{walletHex[:63], "", errKeyLength},
		{walletHex[:62], "", errKeyLength},
		{strings.Repeat("0", 64), "", errKeyLength},
		{strings.Repeat("f", 64), "", errKeyLength},
		{strings.Repeat("test ", 11) + "junk\n", "", errMnemonic},
		{armour("PRIVATE KEY", []byte("key")), "", errPEM},
		{locked, "", ErrPassphraseNeeded},
		{locked, "wrong", ErrWrongPassphrase},
		{locked[:200], "right", errKeystore},
		{locked[:iv] + strings.Repeat("0", 32) + locked[iv+32:], "right", errKeystore},
		{strings.Replace(locked, `"n":16`, `"n":1073741824`, 1), "right", errKeystore},
		{strings.Replace(locked, `"p":1`, `"p":0`, 1), "right", errKeystore},
	} {
		if _, err := ParseWalletKey([]byte(c.file), NewSecret(c.passphrase)); !errors.Is(err, c.want) {
			t.Errorf("%q: got %v, want %v", c.file, err, c.want)
		}
	}
}

func TestWalletSettings(t *testing.T) {
	const other = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8"
	for _, c := range []struct {
		funder string
		kind   SignatureType
		want   string // in the error
	}{
		{"", PlainWallet, ""}, {walletAddress, PlainWallet, ""}, {other + "\r\n", DepositWallet, ""}, {strings.ToLower(other), SafeWallet, ""},
		{"", DepositWallet, "missing"}, {walletHex, DepositWallet, "40 hex"}, {other[:41] + "9", ProxyWallet, "checksum"},
		{other, PlainWallet, "use type 3"}, {walletAddress, DepositWallet, "never at the key's own"}, {other, 4, "does not exist"},
	} {
		_, err := NewWallet(testWalletKey(), c.funder, c.kind)
		if text := fmt.Sprint(err); (err == nil) != (c.want == "") || !strings.Contains(text, c.want) || strings.Contains(text, walletHex) {
			t.Errorf("%q as type %d: %v", c.funder, c.kind, err)
		}
	}
}

func TestWalletSecretsCannotBeShown(t *testing.T) {
	key, api := testWalletKey(), must.Get(testAPIKey("c2VjcmV0LWJ5dGVz"))
	api.AppendSignature(nil, time.Now(), "GET", "/", nil)
	holder := struct {
		Wallet
		API    APIKey
		hidden WalletKey
		api    APIKey
	}{Wallet{Key: key}, *api, *key, *api}
	var shown bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%x", "%d", "%s"} {
		fmt.Fprintf(&shown, verb, holder)
	}
	shown.Write(must.Get(json.Marshal(holder)))
	slog.New(slog.NewTextHandler(&shown, nil)).Info("", "holder", holder, "key", key)
	for _, secret := range []string{walletHex, common.HexToHash(walletHex).Big().String(), "the-key", "the-passphrase", "c2VjcmV0", "secret-bytes"} {
		if strings.Contains(shown.String(), secret) {
			t.Errorf("%s is in %s", secret, &shown)
		}
	}
}
