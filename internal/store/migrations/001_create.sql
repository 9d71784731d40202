-- Each row is a record of the core as JSON, beside the columns by which it is found.
-- A scope names the account and endpoint that a trading record came from.

CREATE TABLE markets (id TEXT PRIMARY KEY, doc TEXT NOT NULL) STRICT;

CREATE TABLE risk (mode TEXT PRIMARY KEY, doc TEXT NOT NULL) STRICT;

CREATE TABLE accounts (scope TEXT PRIMARY KEY, horizon INTEGER NOT NULL, doc TEXT NOT NULL) STRICT;

CREATE TABLE positions (
  scope TEXT NOT NULL, market TEXT NOT NULL, doc TEXT NOT NULL,
  PRIMARY KEY (scope, market)
) STRICT;

CREATE TABLE quotes (
  id TEXT PRIMARY KEY, scope TEXT NOT NULL, ended INTEGER NOT NULL, doc TEXT NOT NULL
) STRICT;

CREATE TABLE intents (
  id TEXT PRIMARY KEY, scope TEXT NOT NULL, ended INTEGER NOT NULL, doc TEXT NOT NULL
) STRICT;
CREATE INDEX intents_open ON intents (scope) WHERE NOT ended;

CREATE TABLE orders (
  id TEXT PRIMARY KEY, scope TEXT NOT NULL, market TEXT NOT NULL, owner TEXT NOT NULL,
  final INTEGER NOT NULL, traded INTEGER NOT NULL, updated INTEGER NOT NULL, doc TEXT NOT NULL
) STRICT;
CREATE INDEX orders_open ON orders (scope) WHERE NOT final;
CREATE INDEX orders_by_time ON orders (updated);
CREATE INDEX orders_untraded ON orders (updated) WHERE final AND NOT traded;

CREATE TABLE fills (
  scope TEXT NOT NULL, trade TEXT NOT NULL, venue_order TEXT NOT NULL, order_id TEXT NOT NULL,
  market TEXT NOT NULL, final INTEGER NOT NULL, time INTEGER NOT NULL, doc TEXT NOT NULL,
  PRIMARY KEY (scope, trade, venue_order)
) STRICT;
CREATE INDEX fills_open ON fills (scope) WHERE NOT final;
CREATE INDEX fills_by_time ON fills (time);
CREATE INDEX fills_by_order ON fills (order_id);

CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, doc TEXT NOT NULL) STRICT;
