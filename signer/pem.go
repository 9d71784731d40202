package signer

import (
	"crypto"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const useIssuedKey = "use the private key file that Kalshi offered when the API key was created, or create a new key"

var (
	errKeyType   = errors.New("this key is neither RSA nor Ed25519; " + useIssuedKey)
	errDamaged   = errors.New("the private key is damaged or cut short; copy it again, from its BEGIN line to its END line")
	errNoKey     = errors.New("this is not a private key in PEM form; " + useIssuedKey)
	errEncrypted = errors.New("the private key is encrypted; decrypt it with: openssl pkey -in FILE -out NEWFILE")
	errOpenSSH   = errors.New("this is an SSH key; " + useIssuedKey)
	errPublic    = errors.New("this is a public key or a certificate; " + useIssuedKey)
	errWallet    = errors.New("this looks like a wallet key, which is for Polymarket; " + useIssuedKey)
)

var (
	// encoding/pem needs the line breaks, which pasting often takes away.
	privateBlock = regexp.MustCompile(`(?s)-----BEGIN ([A-Z0-9 ]*)PRIVATE KEY-----(.*?)(?:-----END|$)`)
	pastedFiller = regexp.MustCompile(`\\+[rn]?|[\s"']`)
	walletKey    = regexp.MustCompile(`^(0[xX])?[[:xdigit:]]{64}$|ciphertext:`)
)

// parsePrivateKey goes by what the bytes hold and not by their label: an RSA
// key may be PKCS#1 or PKCS#8.
func parsePrivateKey(file []byte) (crypto.Signer, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(file))
	if err != nil {
		return nil, errNoKey
	}
	block := privateBlock.FindStringSubmatch(text)
	if block == nil {
		return nil, whyNoPrivateKey(text)
	}
	kind, body := strings.TrimSpace(block[1]), block[2]
	switch {
	case kind == "ENCRYPTED" || strings.Contains(body, ",ENCRYPTED"):
		return nil, errEncrypted
	case kind == "OPENSSH":
		return nil, errOpenSSH
	case kind == "EC" || kind == "DSA":
		return nil, errKeyType
	}
	der, err := base64.StdEncoding.DecodeString(pastedFiller.ReplaceAllString(body, ""))
	if err != nil {
		return nil, errDamaged
	}
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key, nil
	}
	key, err := x509.ParsePKCS8PrivateKey(der)
	if err != nil {
		return nil, errDamaged // the parser's own message may quote the key
	}
	if key, ok := key.(crypto.Signer); ok {
		return key, nil
	}
	return nil, errKeyType
}

func whyNoPrivateKey(text string) error {
	switch {
	case strings.Contains(text, "PUBLIC KEY") || strings.Contains(text, "CERTIFICATE"):
		return errPublic
	case walletKey.MatchString(pastedFiller.ReplaceAllString(text, "")):
		return errWallet
	}
	return errNoKey
}
