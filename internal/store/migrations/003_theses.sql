CREATE TABLE theses (id TEXT PRIMARY KEY, doc TEXT NOT NULL) STRICT;

-- Each market's mid when `sf context` last looked.
CREATE TABLE looks (market TEXT PRIMARY KEY, doc TEXT NOT NULL) STRICT;

-- What has been spent on a model, or reserved for it, in millionths of a dollar.
CREATE TABLE model_spending (day TEXT PRIMARY KEY, spent INTEGER NOT NULL) STRICT;
