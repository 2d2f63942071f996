//! Checks the machine code that ships for constant time, where Valgrind cannot:
//!
//! ```sh
//! cargo run --release -p kemd-avx2 --example inspect
//! ```
//!
//! It scans its own disassembly, and single-steps the fastest back end under several secrets. Each
//! check must also catch the leaks that are planted for it. Needs `objdump`.

#![allow(unsafe_code)]
#![cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), no_main)]
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod listing;
mod planted;
mod scan;
mod subjects;
mod trace;

use std::collections::HashSet;

use kemd_avx2::Simd;

use crate::listing::Listing;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    let listing = Listing::of_this_process()?;
    scan::check(&listing)?;

    let simd = Simd::avx512()
        .or_else(Simd::avx2)
        .ok_or("this processor lacks AVX2")?;
    let mut entered = HashSet::new();
    for (expected, kernel) in planted::TRACED {
        match trace::compare(&listing, &subjects::planted(kernel), &mut entered)? {
            Err((leak, _)) if leak == expected => println!("planted {leak:?} leak: caught"),
            other => return Err(format!("a planted {expected:?} leak gave {other:?}").into()),
        }
    }
    for (name, subject) in subjects::all(simd) {
        match trace::compare(&listing, &subject, &mut entered)? {
            Ok(steps) => println!("{name} on {}: {steps} steps agree", simd.name()),
            Err((leak, place)) => return Err(format!("{name}: {leak:?} leak at {place}").into()),
        }
    }

    let mut missed = listing.instructions().filter(|instruction| {
        instruction.function.contains("registers::with_avx512")
            && !entered.contains(&instruction.start)
    });
    match missed.next() {
        None => println!("every AVX-512 kernel was traced"),
        Some(_) if !simd.has_ifma() => {
            println!("NOT TRACED: kernels that this processor cannot run")
        }
        Some(instruction) => return Err(format!("no subject reaches {instruction}").into()),
    }
    Ok(())
}
