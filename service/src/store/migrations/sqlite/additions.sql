-- What schema version 1 has gained since its release. ../postgres/additions.sql explains it.

ALTER TABLE head ADD COLUMN token INTEGER NOT NULL DEFAULT 0;
ALTER TABLE keys ADD COLUMN event_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE keys ADD COLUMN counted_to INTEGER NOT NULL DEFAULT 0;
CREATE INDEX events_to_prune ON events (name, revision) WHERE request_id = '';

CREATE TABLE kemd_commits (
    revision INTEGER PRIMARY KEY,
    token INTEGER NOT NULL
) STRICT;

CREATE TRIGGER kemd_log_commit AFTER UPDATE OF revision ON head WHEN NEW.revision <> OLD.revision
BEGIN
    UPDATE head SET token = random();
    DELETE FROM kemd_commits WHERE revision >= min(OLD.revision + 1, NEW.revision);
    DELETE FROM kemd_commits WHERE revision < NEW.revision - 1000000;
    INSERT INTO kemd_commits (revision, token) SELECT revision, token FROM head;
END;
