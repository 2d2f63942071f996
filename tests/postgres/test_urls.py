"""A URL gets kemd in where it gets psql in, and nowhere else."""

import shutil

import pytest

from rig import OWNER, Postgres, Replica, Rig, psql, run, succeeds, wait_for

PASSWORD = "pass%23word"
RULES = """
host      all postgres  127.0.0.1/32 trust
local     all all                    scram-sha-256
hostssl   all encrypted 127.0.0.1/32 scram-sha-256
hostnossl all plain     127.0.0.1/32 scram-sha-256
hostssl   all clear     127.0.0.1/32 password
hostssl   all certified 127.0.0.1/32 cert
"""
NEW_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]


class Site:
    """A server with a role for each way to log in, and certificates of each kind for it."""

    def __init__(self, rig):
        self.rig, self.server, self.files = rig, Postgres(rig), rig.folder()
        leaf = ["-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"]
        named = ["-addext", "subjectAltName=DNS:localhost"]
        self.issue("ca", "ca")
        self.issue("other", "other")
        self.issue("usual", "server", *leaf, *named)
        self.issue("common-name", "localhost", *leaf)
        self.issue("self-signed", "localhost")
        self.issue("client", "certified", *leaf)
        self.openssl(
            "pkey", "-in", "client.key", "-aes128", "-passout", "pass:a", "-out", "aes.key"
        )
        self.revoke("usual")
        (self.files / "pgpass").write_text("localhost:*:*:encrypted:pass#word\n")
        (self.files / "pgpass").chmod(0o600)
        for role in "encrypted", "plain", "clear", "certified":
            self.server.sql(f"CREATE ROLE {role} SUPERUSER LOGIN PASSWORD 'pass#word'")
        (self.server.data / "pg_hba.conf").write_text(RULES)
        shutil.copy(self.files / "ca.pem", self.server.data)
        self.server.sql("ALTER SYSTEM SET ssl = on; ALTER SYSTEM SET ssl_ca_file = 'ca.pem'")
        self.presented = None

    def openssl(self, *arguments):
        run("openssl", *arguments, cwd=self.files)

    def issue(self, name, subject, *options):
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        self.openssl("req", "-x509", *NEW_KEY, "-subj", f"/CN={subject}", *files, *options)

    def revoke(self, name):
        (self.files / "index").touch()
        (self.files / "number").write_text("01\n")
        (self.files / "ca.cnf").write_text("[ca]\ndatabase = index\ncrlnumber = number\n")
        ca = ["ca", "-config", "ca.cnf", "-name", "ca", "-md", "sha256"]
        ca += ["-cert", "ca.pem", "-keyfile", "ca.key"]
        self.openssl(*ca, "-gencrl", "-crldays", "2", "-out", "empty.crl")
        self.openssl(*ca, "-revoke", f"{name}.pem")
        self.openssl(*ca, "-gencrl", "-crldays", "2", "-out", "revoked.crl")

    def present(self, name):
        if name == self.presented:
            return
        for kind in "pem", "key":
            copy = shutil.copy(self.files / f"{name}.{kind}", self.server.data)
            if OWNER:
                shutil.chown(copy, OWNER)
        self.server.sql(f"""
            ALTER SYSTEM SET ssl_cert_file = '{name}.pem';
            ALTER SYSTEM SET ssl_key_file = '{name}.key';
            SELECT pg_reload_conf()""")
        wait_for("the reload", lambda: self.server.sql("SHOW ssl_cert_file") == f"{name}.pem")
        self.presented = name

    def url(self, login, query):
        role, _, host = login.partition("@")
        password = "" if "passfile" in query else f":{PASSWORD}"
        query = query.replace("=./", f"={self.files}/").replace("SOCKETS", str(self.server.data))
        return f"postgresql://{role}{password}@{host}:{self.server.port}/postgres?{query}"

    def refusal(self, url):
        """What kemd says as it exits, or None if it serves."""
        replica = Replica(self.rig, url)
        is_up = replica.start()
        replica.kill()
        log = replica.log.read_text()
        assert PASSWORD not in log and "pass#word" not in log and str(self.files) not in log
        return None if is_up else log


@pytest.fixture(scope="module")
def site():
    with Rig() as rig:
        yield Site(rig)


BY_NAME, BY_ADDRESS = "encrypted@localhost", "encrypted@127.0.0.1"
FULL = "sslmode=verify-full&sslrootcert="


@pytest.mark.parametrize(
    ("certificate", "login", "query", "refusal"),
    [
        ("usual", BY_NAME, "", None),
        ("usual", BY_NAME, "sslmode=allow", None),
        ("usual", BY_NAME, "sslmode=disable", "pg_hba.conf"),
        ("usual", "plain@localhost", "sslmode=prefer", None),
        ("usual", "plain@localhost", "sslmode=require", "pg_hba.conf"),
        ("usual", "plain@localhost", "ssl=true", "pg_hba.conf"),
        ("usual", "plain@", "host=SOCKETS&sslmode=require", None),
        ("usual", BY_ADDRESS, "sslmode=require&sslrootcert=./ca.pem", None),
        ("usual", BY_NAME, "sslmode=require&sslrootcert=./other.pem", "sslrootcert"),
        ("usual", BY_ADDRESS, "sslmode=verify-ca&sslrootcert=./ca.pem", None),
        ("usual", BY_ADDRESS, FULL + "./ca.pem", "not for the URL's host"),
        ("usual", BY_NAME, FULL + "./ca.pem&hostaddr=127.0.0.1", None),
        ("usual", BY_NAME, FULL + "./missing.pem", "cannot read sslrootcert"),
        ("usual", BY_NAME, FULL + "system", "sslrootcert"),
        ("usual", BY_NAME, "sslmode=verify-full", "sslrootcert"),
        ("usual", BY_NAME, FULL + "./ca.pem&sslcrl=./empty.crl", None),
        ("usual", BY_NAME, FULL + "./ca.pem&sslcrl=./revoked.crl", "revoked"),
        ("usual", BY_NAME, "ssl_max_protocol_version=TLSv1.2", None),
        ("usual", BY_NAME, "channel_binding=require", None),
        ("usual", "clear@localhost", "", None),
        ("usual", "clear@localhost", "channel_binding=require", "channel binding"),
        ("usual", "certified@localhost", "sslcert=./client.pem&sslkey=./client.key", None),
        ("usual", "certified@localhost", "", "certificate"),
        ("usual", BY_NAME, "sslcert=./client.pem&sslkey=./aes.key&sslpassword=b", "sslpassword"),
        ("usual", BY_NAME, "passfile=./pgpass", None),
        ("common-name", BY_NAME, FULL + "./ca.pem", None),
        ("common-name", BY_ADDRESS, FULL + "./ca.pem", "not for the URL's host"),
        ("self-signed", BY_NAME, FULL + "./self-signed.pem", None),
        ("self-signed", BY_ADDRESS, FULL + "./self-signed.pem", "not for the URL's host"),
        ("self-signed", BY_NAME, "sslmode=require&sslrootcert=./ca.pem", "sslrootcert"),
    ],
)
def test_kemd_and_psql_agree(site, certificate, login, query, refusal):
    site.present(certificate)
    url = site.url(login, query)
    assert succeeds(lambda: psql(url, "SELECT 1")) == (refusal is None)
    said = site.refusal(url)
    assert said is None if refusal is None else refusal in said


def test_a_version_1_certificate_encrypts_but_is_not_verified(site):
    site.openssl("req", *NEW_KEY, "-subj", "/CN=localhost", "-keyout", "1.key", "-out", "1.csr")
    signer = ["-CA", "ca.pem", "-CAkey", "ca.key"]
    # Since OpenSSL 3.2, version 1 has to be asked for.
    old = ["-x509v1"] if run("openssl", "version").split()[1] >= "3.2" else []
    site.openssl(
        "req", "-x509", "-in", "1.csr", *signer, *old, "-config", "/dev/null", "-out", "1.pem"
    )
    site.present("1")
    assert site.refusal(site.url(BY_NAME, "sslmode=require")) is None
    assert "version 1" in site.refusal(site.url(BY_NAME, FULL + "./ca.pem"))


def test_check_reads_the_url(rig):
    variables = rig.variables(store_url="postgres://kemd@127.0.0.1/kemd?sslmode=verify")
    with pytest.raises(RuntimeError, match="sslmode must be one of"):
        run(rig.programs / "kemd", "check", env=variables)
