"""Encrypts a SQLite column, then retires the key's old version: python column.py KEY NEW_FILE."""

import sqlite3
import sys

import kemd

name, file = sys.argv[1:]
client, db = kemd.Client.from_environment(), sqlite3.connect(file)
cards = kemd.RowCipher(client, name, kemd.SqliteKeyStore(file, "cards"), context=b"cards")
rows = [(n, cards.encrypt(b"%d" % n, b"card %011d" % n)) for n in range(20_000)]
db.execute("CREATE TABLE cards (id INTEGER PRIMARY KEY, number BLOB)")
db.executemany("INSERT INTO cards VALUES (?, ?)", rows)
db.commit()
print(cards.decrypt(b"7", db.execute("SELECT number FROM cards WHERE id = 7").fetchone()[0]))

old = client.get_key(name).primary_version
client.rotate_key(name)  # With other writers, wait 5 minutes for their cached public keys.
print(cards.rewrap(), "data key rewrapped")  # The rows stay as they are.
client.disable_version(name, old)
