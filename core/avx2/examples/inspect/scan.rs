//! Looks for instructions that can leak a secret without a trace in any general register.

use std::collections::{BTreeMap, BTreeSet};

use crate::listing::{Instruction, Listing};
use crate::{Outcome, planted};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Hazard {
    /// Its time depends on its operands.
    Division,
    /// It takes addresses from a vector.
    GatherOrScatter,
    /// A mask decides which bytes it touches.
    MaskedMemory,
    /// A kernel calls an intrinsic that should have been inlined, outside the reach of the trace.
    StrayIntrinsic,
}

pub(crate) fn check(listing: &Listing) -> Outcome<()> {
    std::hint::black_box(planted::SCANNED);
    let (mut scanned, mut caught, mut faults) = (0, BTreeSet::new(), BTreeSet::new());
    let mut divisions = BTreeMap::from_iter(DIVIDE_LENGTHS.iter().copied());
    for instruction in listing.instructions() {
        let function = &*instruction.function;
        if function.contains("planted::") {
            caught.extend(hazard(instruction));
        } else if CRATES.iter().any(|name| function.contains(name)) {
            scanned += 1;
            match hazard(instruction) {
                Some(Hazard::Division) if let Some(left @ 1..) = divisions.get_mut(function) => {
                    *left -= 1
                }
                Some(hazard) => _ = faults.insert(format!("{hazard:?}: {instruction}")),
                None => {}
            }
        }
    }
    faults.iter().for_each(|fault| eprintln!("{fault}"));
    if !faults.is_empty()
        || !listing
            .instructions()
            .any(|instruction| instruction.function.contains("registers::with_avx512"))
    {
        return Err("the scan found hazards, or no kernels".into());
    }
    let expected = [
        Hazard::Division,
        Hazard::GatherOrScatter,
        Hazard::MaskedMemory,
    ];
    if !caught.iter().eq(&expected) {
        return Err(format!("of the planted {expected:?}, the scan caught {caught:?}").into());
    }
    println!("{scanned} instructions scanned; planted {caught:?}: caught");
    Ok(())
}

fn hazard(instruction: &Instruction) -> Option<Hazard> {
    let (mnemonic, text) = (instruction.mnemonic(), &instruction.text);
    let calls = |name| text.contains('<') && text.contains(name);
    if mnemonic.contains("div") || mnemonic.contains("sqrt") || calls("divti3") || calls("modti3") {
        Some(Hazard::Division)
    } else if mnemonic.contains("gather") || mnemonic.contains("scatter") {
        Some(Hazard::GatherOrScatter)
    } else if mnemonic.contains("maskmov") || (text.contains("{k") && text.contains('[')) {
        Some(Hazard::MaskedMemory)
    } else if instruction.is_in_lanes() && calls("core_arch") {
        Some(Hazard::StrayIntrinsic)
    } else {
        None
    }
}

/// Whatever handles secrets, on any back end.
const CRATES: [&str; 8] = [
    "kemd_core",
    "kemd_avx2",
    "libcrux",
    "dalek",
    "graviola",
    "keccak",
    "sha2",
    "aes::",
];

/// The functions that divide, with how many instructions. Each was read: all it divides is a length
/// or a parameter. One more division anywhere fails the scan, until it has been read too.
const DIVIDE_LENGTHS: &[(&str, usize)] = &[
    (
        "<kemd_core::schemes::lizard::matrix::Matrix as kemd_core::schemes::lizard::Lattice>::generate",
        4,
    ),
    (
        "<kemd_core::schemes::lizard::matrix::Matrix as kemd_core::schemes::lizard::Lattice>::times_public",
        4,
    ),
    ("curve25519_dalek::scalar::Scalar::as_radix_2w", 1),
    ("kemd_avx2::x86::matrix::matrix_product", 14),
    ("kemd_avx2::x86::ring::ring_product", 6),
    ("kemd_avx2::x86::ternary::ternary_product", 18),
    ("kemd_avx2::x86::walk::eight", 6),
    ("kemd_avx2::x86::walk::eight::{{closure}}", 2),
    ("kemd_avx2::x86::walk::fixed_weight_walks", 22),
    ("kemd_core::kernels::bits::pack", 2),
    ("kemd_core::kernels::bits::unpack", 2),
    ("kemd_core::kernels::matrix::Panels::multiply", 6),
    ("kemd_core::kernels::matrix::Panels::multiply_ternary", 6),
    ("kemd_core::kernels::matrix::Panels::new", 4),
    ("kemd_core::kernels::ring::Multiplier::times", 1),
    ("kemd_core::schemes::lizard::sampling::Expand::each", 2),
    ("kemd_core::schemes::lizard::sampling::Expand::sample", 4),
];
