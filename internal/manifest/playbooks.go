package manifest

// Playbook is the commands for one kind of task, in order.
type Playbook struct {
	Name  string `json:"name"`
	Goal  string `json:"goal"`
	Steps []Step `json:"steps"`

	// Each of cues is a set of words, one of which a task must have for it to be met.
	cues []string
}

func step(command, reason string) Step { return Step{Command: command, Reason: reason} }

var (
	findMarket = step("sf scan WORDS --json", "Find the market")
	readTerms  = step("sf inspect MARKET --json", "Read its rules, grid, fees and book")
	checkRisk  = step("sf risk --json", "Check the room under the limits")
	checkHeld  = step("sf positions --json", "Check what is held")
	runIntents = step("sf runtime start --daemon --yes --json", "Have it watched; nothing fires without the runtime")
)

const conditional = "condition dip trigger above reache hit later"

// Playbooks lists them. Where a task fits several, the one with more cues is taken,
// and then the earlier.
var Playbooks = []Playbook{
	{
		Name: "stop-everything", Goal: "Cancel every order and block new risk", cues: []string{"halt", "halt stop cancel"},
		Steps: []Step{step("sf orders --json", "See what is working"), checkHeld, step("sf halt --json", "Cancel it all, and block new risk until `sf resume`")},
	},
	{
		Name: "alert", Goal: "Be told when a market moves", cues: []string{"alert webhook telegram", "alert webhook telegram"},
		Steps: []Step{
			findMarket, step("sf watchlist add MARKET --json", "Follow the market"),
			step("sf alerts create --watch ID --type price_above --threshold CENTS --json", "Say what to be told of"),
			step("sf webhooks add URL --json", "Say where"), runIntents,
		},
	},
	{
		Name: "update-thesis", Goal: "Weigh evidence, and reprice a thesis's markets", cues: []string{"thesi assumption", "thesi assumption"},
		Steps: []Step{
			step("sf thesis list --json", "Find the thesis; `sf thesis import` adds one"),
			step("sf context ID --json", "Read its tree, signals, edges and track record"),
			step("sf whatif ID --set NODE=P --json", "See what a new probability would do"),
			step("sf thesis set ID NODE=P --reason TEXT --json", "Write it; it can move live quotes and intents"),
		},
	},
	{
		Name: "conditional-buy", Goal: "Buy when the price reaches a level", cues: []string{"buy", conditional},
		Steps: []Step{
			findMarket, readTerms, checkRisk,
			step("sf intent buy MARKET QTY --trigger below:CENTS --yes --json", "Store the order and its trigger; add --paper to practise"), runIntents,
		},
	},
	{
		Name: "protect-position", Goal: "Sell on a stop or at a target", cues: []string{"sell stop trailing take", conditional + " loss position profit trailing"},
		Steps: []Step{
			checkHeld, readTerms,
			step("sf intent sell MARKET QTY --trigger below:CENTS --yes --json", "Store the stop; trail:C trails, and above:C takes a profit"), runIntents,
		},
	},
	{
		Name: "make-a-market", Goal: "Quote both sides of a market", cues: []string{"quote spread make liquidity"},
		Steps: []Step{
			findMarket, readTerms, step("sf backtest FILE --market MARKET --sweep spread=2,4 --json", "Try settings on a capture from `sf record`"), checkRisk,
			step("sf quote create MARKET --paper --json", "Store the quote; leave out --paper for real money"),
			step("sf quoteengine start --daemon --yes --json", "Start quoting"),
		},
	},
	{
		Name: "cancel-orders", Goal: "Cancel resting orders", cues: []string{"cancel"},
		Steps: []Step{step("sf orders --json", "See what is working"), step("sf cancel ID --json", "Cancel one, or with --all every one")},
	},
	{
		Name: "buy-now", Goal: "Place one order", cues: []string{"buy"},
		Steps: []Step{
			findMarket, readTerms, step("sf balance --json", "Check the cash"), checkRisk,
			step("sf buy MARKET QTY --price CENTS --yes --json", "Place it. On exit status 6, do not send it again"),
		},
	},
	{
		Name: "sell-now", Goal: "Sell what is held", cues: []string{"sell"},
		Steps: []Step{checkHeld, readTerms, step("sf sell MARKET QTY --price CENTS --yes --json", "Place it. On exit status 6, do not send it again")},
	},
	{
		Name: "find-edge", Goal: "Compare a view, or another venue, with the book", cues: []string{"edge fair pair"},
		Steps: []Step{
			findMarket, readTerms, step("sf edges --json", "Rank the existing fair prices and pairs by net edge"),
			step("sf fair set MARKET CENTS --json", "Add a price of your own; it can move live quotes and intents"),
		},
	},
	{
		Name: "review-account", Goal: "See holdings, orders and results", cues: []string{"position pnl balance account fill exposure"},
		Steps: []Step{checkHeld, step("sf orders --json", "See what is working"), step("sf pnl --json", "See the result"), checkRisk},
	},
	{
		Name: "diagnose", Goal: "Find out why something does not work", cues: []string{"doctor why diagnose setup"},
		Steps: []Step{step("sf status --json", "See settings and daemon, with no network"), step("sf doctor --agent --deep --json", "Run each check, with its remedy")},
	},
	{
		Name: "research", Goal: "Look at a market", cues: []string{"scan book find look market"},
		Steps: []Step{findMarket, readTerms},
	},
}
