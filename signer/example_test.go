package signer_test

import (
	"fmt"
	"log"
	"time"

	"github.com/sf-engine/sf/signer"
)

func ExampleKalshi_Headers() {
	const throwawayKey = `-----BEGIN PRIVATE KEY-----
MC4CAQAwBQYDK2VwBCIEILvIHuX5+Jd3D+ltOhfffUT792+11QrDBXnxxSM5me5x
-----END PRIVATE KEY-----`
	key, err := signer.ParseKalshiKey("00000000-0000-4000-8000-000000000001", []byte(throwawayKey))
	if err != nil {
		log.Fatal(err)
	}
	headers, err := key.Headers(time.UnixMilli(1798848000000), "GET", "/trade-api/v2/portfolio/balance")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(headers.Get("KALSHI-ACCESS-SIGNATURE"))
	// Output: 15xBTWqUNsa9B6b0CgcWuyqJq1ygJVipf5nUC6IIROwz4kz9v70kPXeM+7fhCYwhTmzuuqB4k1r4ViI6EuVtAA==
}

func ExampleSecret() {
	passphrase := signer.NewSecret("open sesame")
	fmt.Printf("%v %q %d\n", passphrase, passphrase, len(passphrase.Reveal()))
	// Output: [redacted] [redacted] 11
}
