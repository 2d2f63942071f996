//! The pinned known answers, which need no vector files.

use kemd_core::{Algorithm, Backend, kat};

#[test]
fn every_algorithm_passes_its_self_test() {
    for &algorithm in Algorithm::ALL {
        for backend in [Backend::detect(), Backend::PORTABLE] {
            assert_eq!(kat::self_test(algorithm, backend), Ok(()), "{backend}");
        }
    }
}
