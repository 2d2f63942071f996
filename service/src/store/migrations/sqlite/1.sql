-- Times are milliseconds since the Unix epoch, and 0 means never.

CREATE TABLE head (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    schema_version INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    master_key TEXT NOT NULL
) STRICT;

CREATE TABLE keys (
    name TEXT NOT NULL PRIMARY KEY,
    revision INTEGER NOT NULL,
    master_key TEXT NOT NULL,
    due INTEGER NOT NULL,
    record BLOB NOT NULL,
    tag BLOB NOT NULL
) STRICT;
CREATE INDEX keys_by_revision ON keys (revision);
CREATE INDEX keys_by_master_key ON keys (master_key);
CREATE INDEX keys_by_due ON keys (due) WHERE due > 0;

-- wrapped_key must stay last: see the page size in database/sqlite.rs.
CREATE TABLE versions (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    master_key TEXT NOT NULL,
    due INTEGER NOT NULL,
    record BLOB NOT NULL,
    tag BLOB NOT NULL,
    public_key BLOB NOT NULL,
    wrapped_key BLOB NOT NULL,
    PRIMARY KEY (name, version)
) STRICT;
CREATE INDEX versions_by_master_key ON versions (master_key);
CREATE INDEX versions_by_due ON versions (due) WHERE due > 0;

CREATE TABLE uses (
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    use_count INTEGER NOT NULL,
    last_use INTEGER NOT NULL,
    PRIMARY KEY (name, version)
) STRICT;

CREATE TABLE events (
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    time INTEGER NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    version INTEGER NOT NULL,
    request_id TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (name, revision)
) STRICT;
CREATE INDEX events_by_request ON events (name, request_id) WHERE request_id <> '';

CREATE TABLE owners (
    owner TEXT NOT NULL PRIMARY KEY,
    key_count INTEGER NOT NULL,
    version_count INTEGER NOT NULL,
    byte_count INTEGER NOT NULL
) STRICT;
