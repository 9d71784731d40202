package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sf-engine/sf/internal/config"
	"github.com/sf-engine/sf/internal/gateway"
	"github.com/sf-engine/sf/internal/venues"
)

const (
	keyID = "key"

	needsDeep     = "needs --deep"
	needsSettings = "needs settings that can be read"
	needsVenue    = "needs the venue to be reachable"

	probeWait   = 4 * time.Second
	accountWait = 15 * time.Second
	// slowRoundTrip is more than any two places in one hemisphere need.
	slowRoundTrip = 300 * time.Millisecond
	// notableOffset is more than a reading in whole seconds can be out by.
	notableOffset = 2 * time.Second
)

func (o *Overview) venueChecks(ctx context.Context, v *Venue, options Options) []Check {
	permissions := found(Skipped, "no key file is set")
	if v.KeyPath != "" {
		permissions = checkPrivate(v.KeyPath, 0o600)
	}
	reach, clock := o.checkReach(ctx, v)
	checks := []Check{o.checkKey(v).named(keyID), permissions.named("key.permissions"), reach.named("reachable"), clock.named(string(gateway.Clock))}
	judge := o.signIn(ctx, v, options, clock.Status != Skipped)
	for _, topic := range venues.Topics(v.Venue) {
		checks = append(checks, judge(topic).named(string(topic)))
	}
	for i := range checks {
		checks[i].ID = string(v.Venue) + "." + checks[i].ID
	}
	return checks
}

// unused reports whether the user trades elsewhere and not here, which is no fault.
func (o *Overview) unused(v *Venue) bool {
	return v.Key == KeyMissing && slices.ContainsFunc(o.Venues, func(other Venue) bool { return other.Key != KeyMissing })
}

func (o *Overview) checkKey(v *Venue) Check {
	switch {
	case v.Key == KeyUnknown:
		return found(Skipped, needsSettings)
	case v.Key == KeyUsable:
		return found(OK, "%s can sign", v.KeyPath)
	case v.Key == KeyLocked:
		return found(Warn, "%s is encrypted", v.KeyPath).mend("Set %s, or type the passphrase when a command asks.", config.PassphraseVariable)
	case o.unused(v):
		return faulted(Skipped, v.Problem)
	}
	return faulted(Fail, v.Problem)
}

func (o *Overview) checkReach(ctx context.Context, v *Venue) (reach, clock Check) {
	if o.reach == nil {
		return found(Skipped, needsSettings), found(Skipped, needsSettings)
	}
	ctx, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	probed, err := o.reach.Probe(ctx, v.Venue)
	if err == nil {
		return judgeRoundTrip(v.Endpoint, probed.RoundTrip), judgeClock(probed.ClockOffset)
	}
	if reach = failedCall(ctx, v, err); o.unused(v) {
		reach.Status = Warn
	}
	return reach, found(Skipped, needsVenue)
}

func failedCall(ctx context.Context, v *Venue, err error) Check {
	if ctx.Err() != nil {
		return found(Fail, "%s did not answer in time", v.Endpoint).mend("Check your connection and the venue's status page, then try again.")
	}
	return faulted(Fail, explained(err))
}

func judgeRoundTrip(endpoint string, roundTrip time.Duration) Check {
	c := found(OK, "%s answers in %s", endpoint, roundTrip.Round(10*time.Microsecond))
	if roundTrip >= slowRoundTrip {
		c.Status, c.Remedy = Warn, "Quotes will be slow to move. Run sf nearer to the venue, or quote wider."
	}
	return c
}

func judgeClock(offset time.Duration) Check {
	if offset.Abs() < notableOffset {
		return found(OK, "within %s of the venue's", notableOffset)
	}
	direction := "behind"
	if offset < 0 {
		direction = "ahead of"
	}
	return found(Warn, "this machine's clock is %s %s the venue's", offset.Abs().Round(time.Second), direction).
		mend("Turn on time synchronisation. Signatures are corrected meanwhile.")
}

// signIn reads the account once, and returns the verdict on each of its topics.
func (o *Overview) signIn(ctx context.Context, v *Venue, options Options, reachable bool) func(gateway.Topic) Check {
	skip := func(reason string) func(gateway.Topic) Check {
		return func(gateway.Topic) Check { return found(Skipped, "%s", reason) }
	}
	switch {
	case v.Key != KeyUsable:
		return skip("needs a key that can sign")
	case !reachable:
		return skip(needsVenue)
	case !options.Deep:
		return skip(needsDeep)
	case options.NoAccounts != "":
		return skip(options.NoAccounts)
	}
	ctx, cancel := context.WithTimeout(ctx, accountWait)
	defer cancel()
	account, err := o.reach.Preflight(ctx, v.Venue)
	if err == nil {
		return func(topic gateway.Topic) Check { return judgeTopic(account, topic) }
	}
	refusal := failedCall(ctx, v, err)
	return func(topic gateway.Topic) Check {
		if topic == gateway.Account {
			return refusal
		}
		return found(Skipped, "needs the account to be read")
	}
}

func judgeTopic(account *venues.Preflight, topic gateway.Topic) Check {
	var details, remedies []string
	status := OK
	add := func(findings []gateway.Finding, verdict Status) {
		for _, f := range findings {
			if f.Topic == topic {
				status, details, remedies = verdict, append(details, f.Text), append(remedies, f.Remedy)
			}
		}
	}
	add(account.Notes, Warn)
	add(account.Problems, Fail)
	details = slices.Insert(details, 0, strings.Join(facts(account, topic), ", "))
	return Check{Status: status, Detail: strings.Join(details, ". "), Remedy: strings.Join(slices.Compact(remedies), " ")}
}

func facts(account *venues.Preflight, topic gateway.Topic) (facts []string) {
	if topic == gateway.Account {
		facts = append(facts, "the key is accepted")
	}
	for _, fact := range account.Facts {
		if fact.Topic == topic {
			facts = append(facts, fact.Name+": "+fact.Value)
		}
	}
	for _, balance := range account.Balances {
		switch {
		case topic != gateway.Cash:
		case len(account.Balances) == 1:
			facts = append(facts, balance.Cash.Money())
		default:
			facts = append(facts, fmt.Sprintf("%s on shard %d", balance.Cash.Money(), balance.Shard))
		}
	}
	return facts
}
