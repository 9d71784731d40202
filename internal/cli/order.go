package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sf-engine/sf/engine"
	"github.com/sf-engine/sf/internal/daemon"
	"github.com/sf-engine/sf/internal/fault"
	"github.com/sf-engine/sf/internal/ops"
	"github.com/sf-engine/sf/internal/text"
	"github.com/sf-engine/sf/market"
)

func (in *invocation) orderCommands() []*cobra.Command {
	return []*cobra.Command{
		in.orderCommand(false, "Buy contracts with a limit order",
			example{"sf buy KXFEDCUT-JUN-CUT 10 --price 42 --dry-run", "See the request and its worst-case cost"},
			example{"sf buy KXFEDCUT-JUN-CUT 10 --side no --market --tif ioc --yes", "Take 10 NO now"}),
		in.orderCommand(true, "Sell contracts that you hold, with a limit order",
			example{"sf sell KXFEDCUT-JUN-CUT 10 --price 60 --yes", "Offer 10 YES at 60 cents"}),
		in.cancelCommand(),
	}
}

// orderResult is the order or, for a dry run, its plan.
type orderResult struct {
	order *engine.OrderView
	plan  *ops.OrderPlan
}

func (r orderResult) MarshalJSON() ([]byte, error) {
	if r.order != nil {
		return json.Marshal(r.order)
	}
	return json.Marshal(dryRun{DryRun: true, OrderPlan: *r.plan})
}

type dryRun struct {
	DryRun bool `json:"dryRun"`
	ops.OrderPlan
}

// Shapes is for the manifest.
func (orderResult) Shapes() []reflect.Type {
	return []reflect.Type{reflect.TypeFor[engine.OrderView](), reflect.TypeFor[dryRun]()}
}

// dealFlags adds the flags that orders and intents share.
func dealFlags(flags *pflag.FlagSet, deal *ops.Deal, priceHelp string) {
	flags.SortFlags = false
	flags.Var(prices.optional(&deal.Price), "price", priceHelp)
	flags.Var(outcomes.optional(&deal.Side), "side", "the contract to trade (default yes)")
	paperFlag(flags, &deal.Paper)
}

// readDeal reads the arguments MARKET QTY.
func readDeal(deal *ops.Deal, args []string) (err error) {
	deal.Market = args[0]
	deal.Size, err = sizes.argument("QTY", args[1])
	return err
}

func (in *invocation) orderCommand(sell bool, short string, examples ...example) *cobra.Command {
	const defaultSlippage = 2 * market.Cent
	order := ops.NewOrder{Sell: sell, Slippage: defaultSlippage}
	var atMarket, yes bool
	return define(in, command[orderResult]{
		use: market.Direction{Sell: sell}.Verb() + " MARKET QTY", short: short, args: cobra.ExactArgs(2), examples: examples,
		access: trades, undo: "sf cancel ID while it rests; fills cannot be undone",
		long: "Exit status 6 means that the order's outcome is unknown: do not send it again.",
		flags: func(flags *pflag.FlagSet) {
			dealFlags(flags, &order.Deal, "limit, in the chosen side's terms")
			flags.BoolVar(&atMarket, "market", false, "use the best price plus --slippage as the limit")
			flags.Var(offsets.of(&order.Slippage), "slippage", "how far past the best price --market may go")
			flags.Var(named[market.TimeInForce]("gtc|ioc|fok").of(&order.TimeInForce), "tif", "what does not fill at once rests, is cancelled, or cancels all")
			flags.BoolVar(&order.PostOnly, "post-only", false, "refuse it if it would trade at once")
			flags.BoolVar(&order.DryRun, "dry-run", false, "show the request and its worst-case cost, and send nothing")
			yesFlag(flags, &yes)
		},
		run: func(ctx context.Context, args []string) (orderResult, error) {
			if atMarket == (order.Price != nil) {
				return orderResult{}, fault.New(fault.Usage, "an order needs either --price or --market").WithHint("For example: --price 42.")
			}
			if !atMarket && order.Slippage != defaultSlippage {
				return orderResult{}, fault.New(fault.Usage, "--slippage goes with --market; --price is already the worst price")
			}
			if err := readDeal(&order.Deal, args); err != nil {
				return orderResult{}, err
			}
			return in.placeOrder(ctx, order, yes)
		},
		print: printOrderResult,
	})
}

func (in *invocation) placeOrder(ctx context.Context, order ops.NewOrder, yes bool) (orderResult, error) {
	if err := in.unlockUnless(ctx, order.Paper); err != nil {
		return orderResult{}, err
	}
	plan, err := call(ctx, in, ops.OrderPreview, order)
	if err != nil || order.DryRun {
		return orderResult{plan: &plan}, err
	}
	if !order.Paper {
		if err := in.confirm(ctx, yes, "%s", describePlan(&plan)); err != nil {
			return orderResult{}, err
		}
	}
	// What was agreed to is what is sent, wherever the book has gone since.
	order.Market, order.Side, order.Price = plan.MarketID, &plan.Side, &plan.Price
	view, err := call(ctx, in, ops.OrderPlace, order)
	if errors.Is(err, daemon.ErrNoAnswer) {
		err = fault.New(fault.OrderUnknown, "the order may have been placed: %w", err).WithHint("Do not send it again. See `sf orders --all`.")
	}
	if view.Paper && view.Status == engine.StatusResting && !in.client.Remote() {
		in.note("A resting paper order fills only while a daemon follows its market. Start one with `sf runtime start`.")
	}
	return orderResult{order: &view}, err
}

func describePlan(p *ops.OrderPlan) string {
	terms := p.TimeInForce.String()
	if p.PostOnly {
		terms += ", post-only"
	}
	cost := fmt.Sprintf("Worst case: it costs %s, of which fees are at most %s.", p.WorstCost.Money(), text.Money(p.Fee))
	if p.Action == "sell" {
		cost = fmt.Sprintf("Worst case: it brings %s, less fees of at most %s.", p.Value.Money(), text.Money(p.Fee))
	}
	return text.Clean(fmt.Sprintf("%s %s %s at %sc (%s) in %s on %s. %s",
		strings.ToUpper(p.Action), p.Size, strings.ToUpper(p.Side.String()), p.Price, terms, p.Name, p.Venue, cost))
}

func printOrderResult(w io.Writer, r orderResult) {
	if r.order != nil {
		printOrders(w, []engine.OrderView{*r.order})
		return
	}
	fmt.Fprintln(w, describePlan(r.plan))
	if request := r.plan.Request; request != nil {
		fmt.Fprintf(w, "%s %s\n%s\n", request.Method, request.URL, text.Clean(request.Body))
	}
	fmt.Fprintln(w, "Dry run: nothing was sent.")
}

func printOrders(w io.Writer, orders []engine.OrderView) {
	if len(orders) == 0 {
		fmt.Fprintln(w, "No orders.")
		return
	}
	table := text.NewTable(w, "ID", "MARKET", "ORDER", "PRICE", "SIZE", "FILLED", "AVERAGE", "FEES", "STATUS", "SOURCE", "REASON")
	for _, o := range orders {
		table.Row(o.ID.Short(), text.Cut(o.Name, nameWidth), o.Action+" "+o.Side.String(), o.Price.String(), o.Size.String(),
			o.Filled.String(), text.Or(o.Average), o.Fees.Money(), string(o.Status), string(o.Source), o.Reason)
	}
	table.Flush()
}

func (in *invocation) cancelCommand() *cobra.Command {
	var c ops.Cancellation
	var all bool
	return define(in, command[ops.Cancelled]{
		use: "cancel [ID]", short: "Cancel an order, or all of them", args: cobra.MaximumNArgs(1),
		access: trades, undo: "Place the order again; its place in the queue is lost.",
		long: "ID is a prefix of our id for the order, or of the venue's. Cancelling a quote's order pauses the quote,\n" +
			"and cancelling an intent's order ends the intent.",
		examples: []example{{"sf cancel --all", "Cancel every order that sf has made"}},
		flags: func(flags *pflag.FlagSet) {
			flags.BoolVar(&all, "all", false, "every order that sf has made")
			flags.BoolVar(&c.Elsewhere, "elsewhere", false, "with --all, orders made elsewhere too")
			scopeFlags(flags, &c.Scope)
		},
		run: func(ctx context.Context, args []string) (ops.Cancelled, error) {
			if c.ID = strings.Join(args, ""); all == (c.ID != "") {
				return ops.Cancelled{}, fault.New(fault.Usage, "give either an order's id or --all").WithHint("See `sf orders`.")
			}
			if err := in.unlockUnless(ctx, c.Paper); err != nil {
				return ops.Cancelled{}, err
			}
			return call(ctx, in, ops.Cancel, c)
		},
		print: func(w io.Writer, result ops.Cancelled) {
			printOrders(w, result.Orders)
			if all {
				printLeftElsewhere(w, result)
			}
		},
	})
}

func printLeftElsewhere(w io.Writer, result ops.Cancelled) {
	if result.LeftElsewhere > 0 {
		fmt.Fprintf(w, "Left resting: %s made elsewhere. `sf cancel --all --elsewhere` cancels those too.\n", counted(int64(result.LeftElsewhere), "order"))
	}
}
