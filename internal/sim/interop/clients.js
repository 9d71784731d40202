// Reads a book, then places, lists and cancels an order with each venue's official client.
// Usage: node clients.js TICKER SLUG..., in the environment that `sf sim` prints.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { ClobClient, OrderType, Side } from "@polymarket/clob-client-v2";
import kalshi from "kalshi-typescript";
import { createWalletClient, custom } from "viem";
import { privateKeyToAccount } from "viem/accounts";

const env = process.env;
const url = env.SF_VENUE_URL;
assert.equal(new URL(url).hostname, "127.0.0.1", "SF_VENUE_URL must be a simulator on loopback");

async function tradeOnKalshi(ticker) {
  const configuration = new kalshi.Configuration({
    basePath: `${url}/trade-api/v2`,
    apiKey: env.KALSHI_API_KEY_ID,
    privateKeyPath: env.KALSHI_PRIVATE_KEY_PATH,
  });
  const orders = new kalshi.OrdersApi(configuration);
  const resting = async () => (await orders.getOrders(ticker, undefined, undefined, undefined, "resting")).data.orders;

  const book = (await new kalshi.MarketApi(configuration).getMarketOrderbook(ticker)).data.orderbook_fp;
  const [price] = book.yes_dollars.at(-1);
  const { order_id: id } = (await orders.createOrderV2({
    ticker, side: "bid", price, count: "5.00",
    time_in_force: "good_till_canceled", self_trade_prevention_type: "taker_at_cross",
  })).data;
  assert.deepEqual((await resting()).map((o) => [o.order_id, o.yes_price_dollars]), [[id, price]]);
  assert.equal((await orders.cancelOrderV2(id, undefined, undefined, ticker)).data.reduced_by, "5.00");
  assert.deepEqual(await resting(), []);
}

async function tradeOnPolymarket(slug, signatureType) {
  const signer = createWalletClient({
    account: privateKeyToAccount(readFileSync(env.POLYMARKET_PRIVATE_KEY_PATH, "utf8").trim()),
    transport: custom({ request: () => assert.fail("signing needs no node") }),
  });
  const options = { host: `${url}/clob`, chain: 137, signer };
  const client = new ClobClient({
    ...options, signatureType, throwOnError: true,
    creds: await new ClobClient(options).createOrDeriveApiKey(),
    funderAddress: signatureType === 0 ? undefined : env.POLYMARKET_WALLET_ADDRESS,
  });
  const market = await (await fetch(`${url}/gamma/markets/slug/${slug}`)).json();
  const [tokenID] = JSON.parse(market.clobTokenIds);

  const book = await client.getOrderBook(tokenID);
  assert.equal(await client.getOrderBookHash(structuredClone(book)), book.hash);
  const { price } = book.bids.at(-1);
  const placed = await client.createAndPostOrder({ tokenID, price: Number(price), size: 5, side: Side.BUY }, {}, OrderType.GTC);
  assert.equal(placed.status, "live");
  assert.deepEqual((await client.getOpenOrders()).map((o) => [o.id, o.price]), [[placed.orderID, price]]);
  assert.deepEqual((await client.cancelOrder({ orderID: placed.orderID })).canceled, [placed.orderID]);
  assert.deepEqual(await client.getOpenOrders(), []);
}

const [ticker, ...slugs] = process.argv.slice(2);
await tradeOnKalshi(ticker);
for (const slug of slugs) {
  for (const signatureType of [0, 1, 2, 3]) {
    await tradeOnPolymarket(slug, signatureType);
  }
}
