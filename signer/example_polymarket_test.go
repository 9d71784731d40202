package signer_test

import (
	"fmt"
	"log"
	"time"

	"github.com/sf-engine/sf/market"
	"github.com/sf-engine/sf/signer"
)

func ExampleWallet_SignOrder() {
	// A public test key.
	key, err := signer.ParseWalletKey([]byte("0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80\n"), signer.Secret{})
	if err != nil {
		log.Fatal(err)
	}
	wallet, err := signer.NewWallet(key, "0x70997970C51812dc3A010C7d01b50e0d17dc79C8", signer.DepositWallet)
	if err != nil {
		log.Fatal(err)
	}
	amounts, err := signer.ShareAmounts(false, 52*market.Cent, market.Cent, 10*market.Contract)
	if err != nil {
		log.Fatal(err)
	}
	_, signature, err := wallet.SignOrder(&signer.Order{
		Exchange: signer.CTFExchange, TokenID: "123456789012345678901234567890", Amounts: amounts, Salt: signer.NewSalt(), Time: time.Now(),
	})
	fmt.Println(amounts.Maker, amounts.Taker, len(signature), err)
	// Output: 5200000 10000000 317 <nil>
}
