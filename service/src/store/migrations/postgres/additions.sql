-- What schema version 1 has gained since its release. Replicas that know nothing of it keep working
-- beside it. It can be run again, since restoring an older dump removes only some of it.

ALTER TABLE head ADD COLUMN IF NOT EXISTS token BIGINT NOT NULL DEFAULT 0;

-- The key has event_count events up to the revision counted_to. Later ones are yet to be counted.
ALTER TABLE keys
    ADD COLUMN IF NOT EXISTS event_count BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN IF NOT EXISTS counted_to BIGINT NOT NULL DEFAULT 0;
CREATE INDEX IF NOT EXISTS events_to_prune ON events (name, revision) WHERE request_id = '';

-- A random token for each of the latest commits. A trigger writes it, so that no writer can omit it.
CREATE TABLE IF NOT EXISTS kemd_commits (
    revision BIGINT PRIMARY KEY,
    token BIGINT NOT NULL
);

-- Plans are kept for a session, and one made while the log was short would scan it.
CREATE OR REPLACE FUNCTION kemd_log_commit() RETURNS trigger
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    NEW.token := floor(random() * 2 ^ 52);
    DELETE FROM kemd_commits WHERE revision >= least(OLD.revision + 1, NEW.revision);
    DELETE FROM kemd_commits WHERE revision < NEW.revision - 1000000;
    INSERT INTO kemd_commits (revision, token) VALUES (NEW.revision, NEW.token);
    RETURN NEW;
END $$;

DROP TRIGGER IF EXISTS kemd_log_commit ON head;
CREATE TRIGGER kemd_log_commit BEFORE UPDATE OF revision ON head
FOR EACH ROW WHEN (NEW.revision <> OLD.revision) EXECUTE FUNCTION kemd_log_commit();

-- Whoever may read or move the head may read or extend the log.
DO $$
DECLARE
    access record;
BEGIN
    FOR access IN
        SELECT grantee, privilege_type
        FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
        WHERE pg_class.oid = 'head'::regclass AND privilege_type IN ('SELECT', 'UPDATE')
    LOOP
        EXECUTE format(
            'GRANT %s ON kemd_commits TO %s',
            CASE access.privilege_type WHEN 'SELECT' THEN 'SELECT' ELSE 'SELECT, INSERT, DELETE' END,
            CASE access.grantee WHEN 0 THEN 'PUBLIC' ELSE access.grantee::regrole::text END
        );
    END LOOP;
END $$;
