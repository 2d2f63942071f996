-- Times are milliseconds since the Unix epoch, and 0 means never.

CREATE TABLE head (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    schema_version BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    master_key TEXT COLLATE "C" NOT NULL
);

CREATE TABLE keys (
    name TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    revision BIGINT NOT NULL,
    master_key TEXT COLLATE "C" NOT NULL,
    due BIGINT NOT NULL,
    record BYTEA NOT NULL,
    tag BYTEA NOT NULL
);
CREATE INDEX keys_by_revision ON keys (revision);
CREATE INDEX keys_by_master_key ON keys (master_key);
CREATE INDEX keys_by_due ON keys (due) WHERE due > 0;

CREATE TABLE versions (
    name TEXT COLLATE "C" NOT NULL,
    version BIGINT NOT NULL,
    master_key TEXT COLLATE "C" NOT NULL,
    due BIGINT NOT NULL,
    record BYTEA NOT NULL,
    tag BYTEA NOT NULL,
    public_key BYTEA NOT NULL,
    wrapped_key BYTEA NOT NULL,
    PRIMARY KEY (name, version)
);
CREATE INDEX versions_by_master_key ON versions (master_key);
CREATE INDEX versions_by_due ON versions (due) WHERE due > 0;

CREATE TABLE uses (
    name TEXT COLLATE "C" NOT NULL,
    version BIGINT NOT NULL,
    use_count BIGINT NOT NULL,
    last_use BIGINT NOT NULL,
    PRIMARY KEY (name, version)
);

CREATE TABLE events (
    name TEXT COLLATE "C" NOT NULL,
    revision BIGINT NOT NULL,
    time BIGINT NOT NULL,
    actor TEXT COLLATE "C" NOT NULL,
    action TEXT COLLATE "C" NOT NULL,
    version BIGINT NOT NULL,
    request_id TEXT COLLATE "C" NOT NULL,
    detail TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (name, revision)
);
CREATE INDEX events_by_request ON events (name, request_id) WHERE request_id <> '';

CREATE TABLE owners (
    owner TEXT COLLATE "C" NOT NULL PRIMARY KEY,
    key_count BIGINT NOT NULL,
    version_count BIGINT NOT NULL,
    byte_count BIGINT NOT NULL
);
