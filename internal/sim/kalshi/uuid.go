package kalshi

import (
	"crypto/sha256"
	"uuid"
)

// uuidOf gives a market the same id on every run.
func uuidOf(ticker string) string {
	sum := sha256.Sum256([]byte(ticker))
	return uuid.UUID(sum[:]).String()
}

func isUUID(text string) bool {
	_, err := uuid.Parse(text)
	return err == nil
}
