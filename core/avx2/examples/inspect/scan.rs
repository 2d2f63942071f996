//! Looks for instructions that can leak a secret without a trace in any general register.

use std::collections::BTreeSet;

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
    for instruction in listing.instructions() {
        let function = &*instruction.function;
        if function.contains("planted::") {
            caught.extend(hazard(instruction));
        } else if CRATES.iter().any(|name| function.contains(name)) {
            scanned += 1;
            match hazard(instruction) {
                Some(Hazard::Division) if DIVIDE_LENGTHS.contains(&function) => {}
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

/// The functions that may divide, because all they divide is a length or a parameter. None belongs
/// to ML-KEM, X-Wing or a hash.
const DIVIDE_LENGTHS: &[&str] = &[];
