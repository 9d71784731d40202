CREATE TABLE alerts (id TEXT PRIMARY KEY, doc TEXT NOT NULL) STRICT;

-- A destination's outbox is the events past its cursor. Its URL and secret are not here.
CREATE TABLE destinations (id TEXT PRIMARY KEY, doc TEXT NOT NULL) STRICT;
