//! Marks for Valgrind's memcheck, which reports any branch or address that depends on a secret.
//!
//! Outside Valgrind a mark is five instructions that do nothing, so the code that is checked is the
//! code that ships. Marks take `&mut` so that the compiler reloads the value afterwards.

/// Has memcheck treat `values` as secret (in its terms, undefined).
pub fn mark_secret<T: Copy>(values: &mut [T]) {
    request(MAKE_MEM_UNDEFINED, values);
}

/// Has memcheck treat `values` as public.
pub fn mark_public<T: Copy>(values: &mut [T]) {
    request(MAKE_MEM_DEFINED, values);
}

#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn request<T>(code: usize, values: &mut [T]) {
    let arguments = [
        code,
        values.as_mut_ptr() as usize,
        size_of_val(values),
        0,
        0,
        0,
    ];
    // SAFETY: this is the client request of valgrind.h. The rotations add up to 128 bits and the
    // exchange is of a register with itself, so only the flags and, under Valgrind, rdx change.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") arguments.as_ptr(),
            inout("rdx") 0usize => _,
            options(nostack),
        );
    }
}

const MAKE_MEM_UNDEFINED: usize = 0x4d43_0001;
const MAKE_MEM_DEFINED: usize = 0x4d43_0002;
