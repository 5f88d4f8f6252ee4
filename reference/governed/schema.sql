CREATE TABLE rosters (
    conversation TEXT PRIMARY KEY,
    version TEXT NOT NULL
);

CREATE TABLE invocations (
    id TEXT PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'approved', 'sent', 'finished')),
    outcome TEXT CHECK ((outcome IS NOT NULL) = (state = 'finished'))
);
CREATE INDEX invocations_by_state ON invocations (conversation, state);

CREATE TABLE artifacts (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    run TEXT,
    origin TEXT NOT NULL,
    trust TEXT NOT NULL,
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size_bytes INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    attached INTEGER NOT NULL,
    expires_at REAL
);
CREATE INDEX artifacts_by_conversation ON artifacts (conversation);
