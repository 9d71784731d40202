package sim

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"
	"uuid"

	"github.com/ethereum/go-ethereum/common/hexutil"
	ethcrypto "github.com/ethereum/go-ethereum/crypto"

	"github.com/sf-engine/sf/internal/sim/kalshi"
	"github.com/sf-engine/sf/internal/sim/polymarket"
)

const urlVariable = "SF_VENUE_URL"

// keyring is the account's throwaway keys, and the environment that hands them to a client.
type keyring struct {
	dir    string
	env    map[string]string
	kalshi kalshi.Key
	wallet polymarket.Wallet
}

func newKeyring(options Options) (*keyring, error) {
	dir, err := filepath.Abs(options.KeyDir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("make the key directory: %w", err)
	}
	k := &keyring{dir: dir, env: map[string]string{}}
	if err := k.makeKalshiKey(options.KalshiKey); err != nil {
		return nil, err
	}
	return k, k.makeWallet()
}

// save writes a file that only its owner can read, and points a variable at it. The names say "sim"
// so that a real key in the same directory is not overwritten.
func (k *keyring) save(variable, name string, content []byte) error {
	k.env[variable] = filepath.Join(k.dir, "sim-"+name)
	return os.WriteFile(k.env[variable], content, 0o600)
}

func (k *keyring) makeKalshiKey(kind string) error {
	public, block, err := generateKalshiKey(kind)
	if err != nil {
		return err
	}
	k.kalshi = kalshi.Key{ID: uuid.New().String(), Public: public}
	k.env["KALSHI_API_KEY_ID"], k.env["KALSHI_ENVIRONMENT"] = k.kalshi.ID, "prod"
	return k.save("KALSHI_PRIVATE_KEY_PATH", "kalshi.pem", pem.EncodeToMemory(block))
}

// generateKalshiKey encodes each kind of key as Kalshi issues it.
func generateKalshiKey(kind string) (crypto.PublicKey, *pem.Block, error) {
	switch kind {
	case "", "ed25519":
		public, private, err := ed25519.GenerateKey(nil)
		if err != nil {
			return nil, nil, err
		}
		der, err := x509.MarshalPKCS8PrivateKey(private)
		return public, &pem.Block{Type: "PRIVATE KEY", Bytes: der}, err
	case "rsa":
		private, err := rsa.GenerateKey(rand.Reader, 2048)
		if err != nil {
			return nil, nil, err
		}
		return &private.PublicKey, &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)}, nil
	}
	return nil, nil, fmt.Errorf("unknown kind of Kalshi key %q: use ed25519 or rsa", kind)
}

func (k *keyring) makeWallet() error {
	private, err := ethcrypto.GenerateKey()
	if err != nil {
		return err
	}
	signer := ethcrypto.PubkeyToAddress(private.PublicKey)
	k.wallet = polymarket.Wallet{Signer: signer, Funder: ethcrypto.CreateAddress(signer, 0)}
	k.env["POLYMARKET_WALLET_ADDRESS"], k.env["POLYMARKET_SIGNATURE_TYPE"] = k.wallet.Funder.Hex(), "3"
	return k.save("POLYMARKET_PRIVATE_KEY_PATH", "polymarket.key", []byte(hexutil.Encode(ethcrypto.FromECDSA(private))+"\n"))
}

// secure puts TLS on a listener if that is wanted, and notes the resulting URL. The certificate is
// its own authority, and its key never leaves memory.
func (k *keyring) secure(listener net.Listener, wanted bool) (net.Listener, error) {
	if !wanted {
		k.env[urlVariable] = "http://" + listener.Addr().String()
		return listener, nil
	}
	k.env[urlVariable] = "https://" + listener.Addr().String()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	host, _, _ := net.SplitHostPort(listener.Addr().String())
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "sf sim"}, DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.ParseIP(host)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}, MinVersion: tls.VersionTLS12}
	return tls.NewListener(listener, config), k.save("SSL_CERT_FILE", "ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}
