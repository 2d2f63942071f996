#!/usr/bin/env bash
# Prints the kernel speed tables: [--seconds N] [--portable] [--encryption] [ALGORITHM...]
# With --encryption, it times the encryption schemes in place of the KEMs, on the fastest back end.
set -euo pipefail
cd "$(dirname "$0")/../.."

bench=(cargo bench --quiet -p kemd-core --bench speed)
if [[ " $* " == *" --encryption "* ]]; then
  bench+=(--features encryption)
else
  RUSTFLAGS='-C target-cpu=x86-64-v3' cargo build --quiet --release --locked \
    --manifest-path core/benches/peer/Cargo.toml --target-dir target/peer
fi
"${bench[@]}" --no-run

# One core for both programs, so that they take turns at the same clock speed.
core=$(taskset -cp $$ | grep -oE '[0-9]+$')
KEM_PEER=$PWD/target/peer/release/peer taskset -c "$core" "${bench[@]}" -- "$@"
