package policy

import "testing"

func TestRefusal(t *testing.T) {
	book := Access{Level: None, Topics: []Class{MarketData}}
	positions := Access{Level: None, Topics: []Class{UserData}}
	buy := Access{Level: Trade, Topics: []Class{UserData}}
	for _, c := range []struct {
		name, allow, alsoAllow, deny string
		access                       Access
		permitted                    bool
	}{
		{name: "no policy", access: buy, permitted: true},
		{name: "read allows a read", allow: "read", access: positions, permitted: true},
		{name: "read does not trade", allow: "read", access: buy},
		{name: "a topic allows its reads", allow: "market_data", access: book, permitted: true},
		{name: "and no others", allow: "market_data", access: positions},
		{name: "a topic never allows a side effect", allow: "user_data", access: buy},
		{name: "a topic denies one", deny: "user_data", access: buy},
		{name: "deny wins", allow: "trade", deny: "trade", access: buy},
		{name: "a second list cannot widen the first", allow: "read", alsoAllow: "read,trade", access: buy},
		{name: "spaces and capitals", allow: " Read, TRADE\r", access: buy, permitted: true},
		{name: "reads come with a side effect", allow: WithReads("trade"), access: book, permitted: true},
		{name: "but not with a topic", allow: WithReads("market_data"), access: positions},
		{name: "reads alone by default", allow: WithReads(""), access: buy},
	} {
		p, err := Policy{}.Allow("first", c.allow)
		if err == nil {
			p, err = p.Allow("second", c.alsoAllow)
		}
		if err == nil {
			p, err = p.Deny("denial", c.deny)
		}
		if reason := p.Refusal(c.access); err != nil || (reason == "") != c.permitted {
			t.Errorf("%s: refusal %q, error %v; want permitted %v", c.name, reason, err, c.permitted)
		}
	}
}

func TestUnknownClassIsAnError(t *testing.T) {
	if _, err := (Policy{}).Deny("--deny", "trade,trading"); err == nil {
		t.Error("a mistyped class was ignored")
	}
}
