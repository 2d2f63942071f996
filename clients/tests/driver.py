"""Answers the requests of clients/vectors/README.md with the Python client."""

import io
import json
import sys

import kemd


def answer(client, op, key, context, items, store):
    rows = kemd.RowCipher(client, key, store, context)
    pairs = [(item, context) for item in items]

    def one(row, data):
        file = io.BytesIO()
        match op:
            case "seal":
                return client.seal(key, data, context)
            case "open":
                return client.open(data, context)
            case "encrypt-rows":
                return rows.encrypt(row, data)
            case "decrypt-rows":
                return rows.decrypt(row, data)
            case "accept":
                keys = client.accept_session(key, data, context)
                return keys.to_server + keys.to_client
            case "seal-file":
                client.seal_file(key, io.BytesIO(data), file, context)
            case "open-file":
                client.open_file(io.BytesIO(data), file, context)
            case _:
                raise ValueError(f"unknown operation {op}")
        return file.getvalue()

    match op:
        case "create":
            client.create_key(key)
        case "rotate":
            client.rotate_key(key)
        case "disable":
            client.disable_version(key, 1)
        case "rewrap-rows":
            rows.rewrap()
        case "rescue-rows":
            rows.rescue()
        case "seal-all":
            yield from client.seal_all(key, pairs)
        case "open-all":
            yield from client.open_all(key, pairs)
        case "rewrap-all":
            yield from client.rewrap_all(pairs)
        case "rescue-all":
            yield from client.rescue_all(pairs)
        case "data-key":
            made = client.generate_data_key(key, context)
            yield from (made.envelope, made.plaintext)
        case "offer":
            offer, keys = client.offer_session(key, context)
            yield from (offer, keys.to_server + keys.to_client)
        case _:
            for index, item in enumerate(items):
                try:
                    yield one(b"%d" % index, item)
                except kemd.Refused as refusal:
                    yield refusal


def text(result):
    if isinstance(result, bytes):
        return result.hex()
    assert not result.retryable
    return f"!{result.reason}"


for line in sys.stdin:
    request, unhex = json.loads(line), bytes.fromhex
    store = {unhex(key_id): unhex(envelope) for key_id, envelope in request["store"].items()}
    context, items = unhex(request["context"]), [unhex(item) for item in request["items"]]
    with kemd.Client.from_environment() as client:
        results = list(answer(client, request["op"], request["key"], context, items, store))
    stored = {key_id.hex(): envelope.hex() for key_id, envelope in store.items()}
    print(json.dumps({"items": list(map(text, results)), "store": stored}), flush=True)
