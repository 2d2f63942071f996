//! Keeps a process's resident memory close to what it is using.

/// Has large blocks go back to the system when they are freed. Left to itself, glibc raises that
/// threshold to 32 MiB, and each thread's arena then keeps the largest keys and bodies it has seen.
#[cfg_attr(
    target_env = "gnu",
    expect(unsafe_code, reason = "it tunes the allocator")
)]
pub fn return_large_blocks() {
    #[cfg(target_env = "gnu")]
    // SAFETY: these set two numbers under the allocator's own lock.
    unsafe {
        // Above a full batch of ML-KEM ciphertexts, which should not cost fresh pages.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 << 20);
    }
}
