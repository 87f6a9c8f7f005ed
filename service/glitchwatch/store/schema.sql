CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    tokens BLOB NOT NULL, -- the newest first
    expires REAL NOT NULL
);
CREATE TABLE parts (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    name TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (session, name)
);
CREATE TABLE chunks (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    log TEXT NOT NULL,
    position INTEGER NOT NULL, -- of the chunk's end
    value BLOB NOT NULL,
    PRIMARY KEY (session, log, position)
);
CREATE TABLE claims (
    session TEXT PRIMARY KEY,
    token BLOB NOT NULL,
    expires REAL NOT NULL
);
CREATE TABLE catalog (
    tab TEXT NOT NULL,
    key TEXT NOT NULL,
    version INTEGER NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (tab, key)
);
