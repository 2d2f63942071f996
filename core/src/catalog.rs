//! Every parameter set, and what is known about it.

use crate::kem::AnyKem;
use crate::schemes::{ml_kem, x_wing};
use crate::{AlgorithmInfo, Status};

pub(crate) struct Entry {
    pub(crate) name: &'static str,
    /// The papers' spellings, where they differ by more than case and punctuation.
    pub(crate) aliases: &'static [&'static str],
    pub(crate) kem: &'static dyn AnyKem,
    pub(crate) info: AlgorithmInfo,
}

macro_rules! catalog {
    ($(
        $(#[$attribute:meta])*
        $variant:ident = $name:literal $aliases:tt by $kem:path, $status:ident, category $category:literal,
        public $public:literal, private $private:literal, ciphertext $ciphertext:literal,
        secret $secret:literal, cost $cost:literal,
        failure $claimed:literal recomputed $recomputed:expr, $attacks:ident, $compatibility:ident;
    )*) => {
        /// A key encapsulation mechanism with one parameter set.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Algorithm {
            $(#[doc = concat!("`", $name, "`")] $(#[$attribute])* $variant,)*
        }

        impl Algorithm {
            /// Every algorithm, standards first.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            pub(crate) fn entry(self) -> &'static Entry {
                &ENTRIES[self as usize]
            }
        }

        static ENTRIES: [Entry; Algorithm::ALL.len()] = [$(Entry {
            name: $name,
            aliases: &$aliases,
            kem: &$kem,
            info: AlgorithmInfo {
                status: Status::$status,
                public_key_len: $public,
                private_key_len: $private,
                ciphertext_len: $ciphertext,
                shared_secret_len: $secret,
                claimed_category: $category,
                claimed_failure_log2: $claimed,
                recomputed_failure_log2: $recomputed,
                known_attacks: $attacks,
                compatibility: $compatibility,
                cost: $cost,
            },
        }),*];
    };
}

catalog! {
    MlKem512 = "ml-kem-512" [] by ml_kem::ML_KEM_512, Standard, category 1,
        public 800, private 64, ciphertext 768, secret 32, cost 8,
        failure -138.8 recomputed None, NO_KNOWN_ATTACK, FIPS_203;
    #[default]
    MlKem768 = "ml-kem-768" [] by ml_kem::ML_KEM_768, Standard, category 3,
        public 1184, private 64, ciphertext 1088, secret 32, cost 11,
        failure -164.8 recomputed None, NO_KNOWN_ATTACK, FIPS_203;
    MlKem1024 = "ml-kem-1024" [] by ml_kem::ML_KEM_1024, Standard, category 5,
        public 1568, private 64, ciphertext 1568, secret 32, cost 15,
        failure -174.8 recomputed None, NO_KNOWN_ATTACK, FIPS_203;
    XWing = "x-wing" ["MLKEM768-X25519"] by x_wing::XWing, Draft, category 3,
        public 1216, private 32, ciphertext 1120, secret 32, cost 60,
        failure -164.8 recomputed None, NO_KNOWN_ATTACK, X_WING_DRAFT;
}

const NO_KNOWN_ATTACK: &str = "None known below the claimed category.";
const FIPS_203: &str = "FIPS 203; passes NIST's ACVP vectors.";
const X_WING_DRAFT: &str = "draft-connolly-cfrg-xwing-kem; passes its vectors.";
