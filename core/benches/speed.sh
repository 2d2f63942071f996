#!/usr/bin/env bash
# Prints the kernel speed tables. Arguments go to the benchmark: [--seconds N] [--portable] [ALGORITHM...]
set -euo pipefail
cd "$(dirname "$0")/../.."

RUSTFLAGS='-C target-cpu=x86-64-v3' cargo build --quiet --release --locked \
  --manifest-path core/benches/peer/Cargo.toml --target-dir target/peer
cargo bench --quiet -p kemd-core --bench speed --no-run

# One core for both programs, so that they take turns at the same clock speed.
core=$(taskset -cp $$ | grep -oE '[0-9]+$')
KEM_PEER=$PWD/target/peer/release/peer taskset -c "$core" \
  cargo bench --quiet -p kemd-core --bench speed -- "$@"
