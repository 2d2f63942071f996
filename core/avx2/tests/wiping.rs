//! What a private key leaves in the memory that it frees, as the allocator sees it.

#![cfg(test)]
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Mutex;

use kemd_core::kat::NistRandom;
use kemd_core::{Algorithm, Backend, DecapsulationKey};

#[global_allocator]
static ALLOCATOR: Watcher = Watcher;

/// A copy of each block that a watched thread has freed.
static FREED: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());
thread_local!(static WATCHED: Cell<bool> = const { Cell::new(false) });

struct Watcher;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watcher {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same. Zeroing leaves no byte of an earlier owner.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if WATCHED.replace(false) {
            // SAFETY: the block is still allocated, and began as zeros.
            let contents = unsafe { std::slice::from_raw_parts(block, layout.size()) };
            FREED.lock().unwrap().push(contents.to_vec());
            WATCHED.set(true);
        }
        // SAFETY: the caller's contract is the same.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The blocks that dropping `value` frees. Its thread then ends, and so frees what it kept for reuse.
fn freed_by_dropping(value: impl Send + 'static) -> Vec<Vec<u8>> {
    let thread = std::thread::spawn(move || {
        WATCHED.set(true);
        drop(value);
    });
    thread.join().unwrap();
    std::mem::take(&mut FREED.lock().unwrap())
}

/// A block is clean if it is the public key, or all zeros, or too small for a polynomial in any
/// layout and without a piece of a secret. That leaves room for pointers, lengths and public hashes.
fn is_clean(block: &[u8], public_key: &[u8], secrets: &[&[u8]]) -> bool {
    // Pieces with repeats, as from a sparse vector, could be mistaken for lengths.
    let pieces = secrets.iter().flat_map(|secret| secret.chunks_exact(8));
    let mut pieces = pieces.filter(|piece| piece.iter().all(|byte| (2..255).contains(byte)));
    let used = block.iter().filter(|&&byte| byte != 0).count();
    let holds = |piece| block.windows(8).any(|window| window == piece);
    block == public_key || used == 0 || (block.len() < 512 && !pieces.any(holds))
}

#[test]
fn a_dropped_key_frees_nothing_secret() {
    for (&algorithm, backend) in (Algorithm::ALL.iter())
        .filter(|algorithm| algorithm.info().public_key_len < 1_200_000)
        .flat_map(|algorithm| Backend::available().map(move |backend| (algorithm, backend)))
    {
        let key =
            DecapsulationKey::generate(algorithm, backend, &mut NistRandom::new(&[3; 48])).unwrap();
        let (public_key, stored, size) =
            (key.public_key().to_vec(), key.to_bytes(), key.memory_size());
        let secret = stored.strip_suffix(&public_key[..]).unwrap_or(&stored);
        // X-Wing's seed expands to those of its two halves.
        let secrets = [secret, &libcrux_sha3::shake256::<96>(secret)];

        let freed = freed_by_dropping(key);
        assert!(freed.iter().map(Vec::len).sum::<usize>() > size * 9 / 10);
        for block in freed {
            let len = block.len();
            assert!(
                is_clean(&block, &public_key, &secrets),
                "{algorithm} on {backend}: {len} bytes"
            );
        }

        // The control: copies that nobody wipes are noticed.
        for copy in [stored.to_vec(), vec![1; 1024]] {
            let freed = freed_by_dropping(copy);
            assert!(
                freed
                    .iter()
                    .any(|block| !is_clean(block, &public_key, &secrets))
            );
        }
    }
}
