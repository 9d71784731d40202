package signer

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/sf-engine/sf/internal/must"
)

const keyID = "00000000-0000-4000-8000-000000000001"

func armour(label string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
}

func pkcs8(key crypto.PrivateKey) string {
	return armour("PRIVATE KEY", must.Get(x509.MarshalPKCS8PrivateKey(key)))
}

func verifies(public crypto.PublicKey, message, signature string) bool {
	raw := must.Get(base64.StdEncoding.DecodeString(signature))
	if key, ok := public.(*rsa.PublicKey); ok {
		digest := sha256.Sum256([]byte(message))
		return rsa.VerifyPSS(key, crypto.SHA256, digest[:], raw, &rsa.PSSOptions{SaltLength: 32}) == nil
	}
	return ed25519.Verify(public.(ed25519.PublicKey), []byte(message), raw)
}

func TestKeysAsPeopleHaveThem(t *testing.T) {
	rsaKey, edKey := must.Get(rsa.GenerateKey(rand.Reader, 2048)), ed25519.NewKeyFromSeed(make([]byte, 32))
	for kind, key := range map[string]struct {
		text   string
		public crypto.PublicKey
	}{
		"PKCS#1":      {armour("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(rsaKey)), rsaKey.Public()},
		"PKCS#8":      {pkcs8(rsaKey), rsaKey.Public()},
		"mislabelled": {strings.ReplaceAll(pkcs8(rsaKey), "PRIVATE KEY", "RSA PRIVATE KEY"), rsaKey.Public()},
		"Ed25519":     {pkcs8(edKey), edKey.Public()},
	} {
		breaks := func(with string) string { return strings.ReplaceAll(key.text, "\n", with) }
		for form, text := range map[string]string{
			"clean":          key.text,
			"BOM and CRLF":   "\ufeff" + breaks("\r\n"),
			"UTF-16":         must.Get(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(breaks("\r\n"))),
			"escaped":        `KEY="` + breaks(`\n`) + `"`,
			"escaped twice":  breaks(`\\r\\n`),
			"spaces":         "'" + breaks(" ") + "'",
			"one line":       breaks(""),
			"after a public": armour("PUBLIC KEY", []byte("public")) + key.text,
		} {
			t.Run(kind+"/"+form, func(t *testing.T) {
				signer := must.Get(ParseKalshiKey(`"`+keyID+"\"\r\n", []byte(text)))
				headers := must.Get(signer.Headers(time.UnixMilli(1234), "get", "/trade-api/v2/x?limit=5"))
				if headers.Get("KALSHI-ACCESS-KEY") != keyID || headers.Get("KALSHI-ACCESS-TIMESTAMP") != "1234" ||
					!verifies(key.public, "1234GET/trade-api/v2/x", headers.Get("KALSHI-ACCESS-SIGNATURE")) {
					t.Errorf("bad headers %v", headers)
				}
			})
		}
	}
}

func TestWrongFiles(t *testing.T) {
	good := pkcs8(ed25519.NewKeyFromSeed(make([]byte, 32)))
	for name, c := range map[string]struct {
		text string
		want error
	}{
		"empty":            {"", errNoKey},
		"the key id":       {keyID, errNoKey},
		"public":           {armour("PUBLIC KEY", []byte("x")), errPublic},
		"encrypted":        {armour("ENCRYPTED PRIVATE KEY", []byte("x")), errEncrypted},
		"encrypted PKCS#1": {"-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n", errEncrypted},
		"SSH":              {armour("OPENSSH PRIVATE KEY", []byte("x")), errOpenSSH},
		"EC":               {armour("EC PRIVATE KEY", []byte("x")), errKeyType},
		"EC in PKCS#8":     {pkcs8(must.Get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))), errKeyType},
		"wallet":           {"0x" + strings.Repeat("ab", 32) + "\n", errWallet},
		"keystore":         {`{"crypto":{"ciphertext": "ab"}}`, errWallet},
		"cut short":        {good[:60], errDamaged},
	} {
		if _, err := ParseKalshiKey(keyID, []byte(c.text)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	for _, id := range []string{"", good, "a\r\nInjected: header", strings.Repeat("ab", 32)} {
		if _, err := ParseKalshiKey(id, []byte(good)); err == nil || id != "" && strings.Contains(err.Error(), id) {
			t.Errorf("key id %q: got %v", id, err)
		}
	}
	if _, err := ParseKalshiKey(keyID, []byte(pkcs8(must.Get(rsa.GenerateKey(rand.Reader, 1024))))); err == nil {
		t.Error("a 1024-bit key was accepted")
	}
}

func TestSharedVectors(t *testing.T) {
	text, err := os.ReadFile("../../shared/venues/kalshi/signing-vectors.json")
	if err != nil {
		t.Skip("no ../shared:", err)
	}
	type set struct {
		Key     string `json:"throwaway_private_key_pkcs8_pem"`
		Public  string `json:"public_key_pem"`
		Vectors []struct {
			Timestamp                  int64  `json:",string"`
			Target                     string `json:"request_target"`
			Method, Message, Signature string
		}
	}
	var file struct{ RSA, Ed25519 set }
	if err := json.Unmarshal(text, &file); err != nil || len(file.RSA.Vectors) == 0 || len(file.Ed25519.Vectors) == 0 {
		t.Fatal("no vectors:", err)
	}
	for deterministic, set := range map[bool]set{false: file.RSA, true: file.Ed25519} {
		signer := must.Get(ParseKalshiKey(keyID, []byte(set.Key)))
		block, _ := pem.Decode([]byte(set.Public))
		public := must.Get(x509.ParsePKIXPublicKey(block.Bytes))
		for _, v := range set.Vectors {
			ours := must.Get(signer.Headers(time.UnixMilli(v.Timestamp), v.Method, v.Target)).Get("KALSHI-ACCESS-SIGNATURE")
			if !verifies(public, v.Message, ours) || !verifies(public, v.Message, v.Signature) || deterministic && ours != v.Signature {
				t.Errorf("%s: got %s", v.Message, ours)
			}
		}
	}
}

func TestSecretsCannotBeShown(t *testing.T) {
	const text = "correct-horse-battery-staple-123"
	secret := NewSecret(text)
	key := must.Get(ParseKalshiKey(keyID, []byte(pkcs8(ed25519.NewKeyFromSeed([]byte(text))))))
	type holder struct {
		Shown  Secret
		hidden Secret
		key    Kalshi
	}
	var out bytes.Buffer
	for _, value := range []any{secret, &secret, key, holder{secret, secret, *key}, &holder{hidden: secret}, []Secret{secret}} {
		for verb := range strings.FieldsSeq("%v %+v %#v %s %q %x %d %p") {
			fmt.Fprintf(&out, verb, value)
		}
		out.Write(must.Get(json.Marshal(value)))
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "value", value)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "value", value)
	}
	for _, leak := range []string{text, fmt.Sprintf("%x", text), strings.Trim(fmt.Sprintf("%d", []byte(text)), "[]")} {
		if strings.Contains(out.String(), leak) {
			t.Errorf("%q is in %s", leak, &out)
		}
	}
	if secret.Reveal() != text || (Secret{}).Reveal() != "" {
		t.Error("Reveal lost the text")
	}
}
