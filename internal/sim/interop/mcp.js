// Drives `sf mcp` with the official MCP client. Usage: node mcp.js SF MARKET
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [sf, market] = process.argv.slice(2);
const order = { name: "buy", arguments: { market, qty: 3, price: 5, yes: true } };

async function connect(...flags) {
  const client = new Client({ name: "interop", version: "1" });
  await client.connect(new StdioClientTransport({ command: sf, args: ["mcp", ...flags], env: process.env }));
  return client;
}

const parse = (result) => JSON.parse(result.content[0].text);

const reader = await connect();
const { tools } = await reader.listTools();
assert(tools.some((tool) => tool.name === "book"));
assert.deepEqual(tools.filter((tool) => !tool.annotations.readOnlyHint), []);
const [book] = parse(await reader.callTool({ name: "book", arguments: { market, depth: 2 } }));
assert.equal(book.state, "live");
assert.equal(book.bids.length, 2);
await assert.rejects(reader.callTool(order));
// A value cannot be passed off as a flag.
assert((await reader.callTool({ name: "book", arguments: { market: ["--allow=trade"] } })).isError);
await reader.close();

const trader = await connect("--allow", "trade");
assert.equal(parse(await trader.callTool(order)).status, "resting");
await trader.close();
