#!/usr/bin/env bash
# Has kemd make a shared secret and recover it from its ciphertext: decapsulate.sh KEY
set -euo pipefail

key=${1:?usage: decapsulate.sh KEY}
server=${KEMCTL_SERVER:-https://localhost:8443}
credentials=${KEMCTL_CREDENTIALS:-kemd-data/admin}

# post PATH: sends the JSON on standard input.
post() {
  curl --silent --show-error --fail-with-body --cacert "$credentials/ca.pem" \
    --cert "$credentials/cert.pem" --key "$credentials/key.pem" \
    --header 'Content-Type: application/json' --data-binary @- "$server$1"
}

# The sender keeps the secret, and sends the ciphertext with its version.
sent=$(echo '{}' | post "/v1/keys/$key/encapsulate") || { echo "$sent" >&2 && exit 1; }
received=$(echo "$sent" | jq '{version, ciphertext}' | post "/v1/keys/$key/decapsulate")

[[ $(echo "$sent" | jq -er .sharedSecret) == "$(echo "$received" | jq -er .sharedSecret)" ]]
echo "both sides hold the same secret"
