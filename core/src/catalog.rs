//! Every parameter set, and what is known about it.

use crate::kem::AnyKem;
use crate::schemes::{lac, lizard, lizarmong, ml_kem, tiger, x_wing};
use crate::{AlgorithmInfo, Backend, Status};

pub(crate) struct Entry {
    pub(crate) name: &'static str,
    /// The papers' spellings, where they differ by more than case and punctuation.
    pub(crate) aliases: &'static [&'static str],
    kem: &'static dyn AnyKem,
    /// Another implementation, if the first has only vector kernels.
    portable: &'static [&'static dyn AnyKem],
    pub(crate) info: AlgorithmInfo,
}

macro_rules! catalog {
    ($(
        $(#[$attribute:meta])*
        $variant:ident = $name:literal $aliases:tt by $kem:path $(| $portable:path)?, $status:ident, category $category:literal,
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

            /// The scheme that prepares keys for this back end, and must get them back.
            pub(crate) fn kem(self, backend: Backend) -> &'static dyn AnyKem {
                match (backend, self.entry().portable) {
                    (Backend::PORTABLE, &[portable]) => portable,
                    _ => self.entry().kem,
                }
            }
        }

        static ENTRIES: [Entry; Algorithm::ALL.len()] = [$(Entry {
            name: $name,
            aliases: &$aliases,
            kem: &$kem,
            portable: &[$(&$portable)?],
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
    MlKem512 = "ml-kem-512" [] by ml_kem::ML_KEM_512 | ml_kem::portable::ML_KEM_512, Standard, category 1,
        public 800, private 64, ciphertext 768, secret 32, cost 10,
        failure -138.8 recomputed None, NO_KNOWN_ATTACK, FIPS_203;
    #[default]
    MlKem768 = "ml-kem-768" [] by ml_kem::ML_KEM_768 | ml_kem::portable::ML_KEM_768, Standard, category 3,
        public 1184, private 64, ciphertext 1088, secret 32, cost 12,
        failure -164.8 recomputed None, NO_KNOWN_ATTACK, FIPS_203;
    MlKem1024 = "ml-kem-1024" [] by ml_kem::ML_KEM_1024 | ml_kem::portable::ML_KEM_1024, Standard, category 5,
        public 1568, private 64, ciphertext 1568, secret 32, cost 17,
        failure -174.8 recomputed None, NO_KNOWN_ATTACK, FIPS_203;
    XWing = "x-wing" ["MLKEM768-X25519"] by x_wing::X_WING | x_wing::PORTABLE, Draft, category 3,
        public 1216, private 32, ciphertext 1120, secret 32, cost 70,
        failure -164.8 recomputed None, NO_KNOWN_ATTACK, X_WING_DRAFT;
    RLizardCat1 = "rlizard-cat1" ["RING_CATEGORY1"] by lizard::ring::CAT1, Research, category 1,
        public 4096, private 4481, ciphertext 2080, secret 32, cost 9,
        failure -188.0 recomputed Some(-139.0), LIZARD_ATTACKS, LIZARD_BYTES;
    RLizardCat3N1024 = "rlizard-cat3-n1024" ["RING_CATEGORY3_N1024"] by lizard::ring::CAT3_N1024, Research, category 3,
        public 4096, private 4737, ciphertext 4144, secret 48, cost 13,
        failure -246.0 recomputed Some(-198.0), LIZARD_ATTACKS, LIZARD_BYTES;
    RLizardCat3N2048 = "rlizard-cat3-n2048" ["RING_CATEGORY3_N2048"] by lizard::ring::CAT3_N2048, Research, category 3,
        public 8192, private 8817, ciphertext 8240, secret 48, cost 22,
        failure -306.0 recomputed Some(-198.0), LIZARD_ATTACKS, LIZARD_BYTES;
    RLizardCat5 = "rlizard-cat5" ["RING_CATEGORY5"] by lizard::ring::CAT5, Research, category 5,
        public 8192, private 8961, ciphertext 8256, secret 64, cost 24,
        failure -306.0 recomputed Some(-348.0), LIZARD_ATTACKS, LIZARD_BYTES;
    LizardCat1N536 = "lizard-cat1-n536" ["KEM_CATEGORY1_N536", "CATEGORY1_N536"] by lizard::matrix::CAT1_N536, Research, category 1,
        public 1_130_496, private 1_139_104, ciphertext 17696, secret 32, cost 150,
        failure -159.0 recomputed Some(-139.0), LIZARD_ATTACKS, LIZARD_BYTES;
    LizardCat1N663 = "lizard-cat1-n663" ["KEM_CATEGORY1_N663", "CATEGORY1_N663"] by lizard::matrix::CAT1_N663, Research, category 1,
        public 1_390_592, private 1_401_232, ciphertext 10896, secret 32, cost 150,
        failure -154.0 recomputed Some(-123.0), LIZARD_ATTACKS, LIZARD_BYTES;
    LizardCat3N816 = "lizard-cat3-n816" ["KEM_CATEGORY3_N816", "CATEGORY3_N816"] by lizard::matrix::CAT3_N816, Research, category 3,
        public 1_720_320, private 1_739_952, ciphertext 26928, secret 48, cost 220,
        failure -304.0 recomputed Some(-188.0), LIZARD_ATTACKS, LIZARD_BYTES;
    LizardCat3N952 = "lizard-cat3-n952" ["KEM_CATEGORY3_N952", "CATEGORY3_N952"] by lizard::matrix::CAT3_N952, Research, category 3,
        public 1_998_848, private 2_021_744, ciphertext 31280, secret 48, cost 240,
        failure -337.0 recomputed Some(-199.0), LIZARD_ATTACKS, LIZARD_BYTES;
    LizardCat5N1088 = "lizard-cat5-n1088" ["KEM_CATEGORY5_N1088", "CATEGORY5_N1088"] by lizard::matrix::CAT5_N1088, Research, category 5,
        public 4_587_520, private 4_622_400, ciphertext 35904, secret 64, cost 450,
        failure -381.0 recomputed Some(-271.0), LIZARD_ATTACKS, LIZARD_BYTES;
    LizardCat5N1300 = "lizard-cat5-n1300" ["KEM_CATEGORY5_N1300", "CATEGORY5_N1300"] by lizard::matrix::CAT5_N1300, Research, category 3,
        public 2_727_936, private 2_769_600, ciphertext 42688, secret 64, cost 320,
        failure -333.0 recomputed Some(-247.0), LIZARD_N1300_ATTACKS, LIZARD_BYTES;
    Lac128V2 = "lac-128-v2" ["LAC128"] by lac::LAC_128, Research, category 1,
        public 544, private 1056, ciphertext 736, secret 32, cost 6,
        failure -146.0 recomputed Some(-122.0), LAC_ATTACKS, LAC_BYTES;
    Lac192V2 = "lac-192-v2" ["LAC192"] by lac::LAC_192, Research, category 3,
        public 1056, private 2080, ciphertext 1248, secret 32, cost 8,
        failure -352.0 recomputed Some(-257.0), LAC_ATTACKS, LAC_BYTES;
    Lac256V2 = "lac-256-v2" ["LAC256"] by lac::LAC_256, Research, category 5,
        public 1056, private 2080, ciphertext 1472, secret 32, cost 9,
        failure -157.0 recomputed Some(-119.0), LAC_ATTACKS, LAC_BYTES;
    Tiger128 = "tiger-128" [] by tiger::TIGER_128, Research, category 1,
        public 480, private 614, ciphertext 640, secret 32, cost 5,
        failure -136.86 recomputed Some(-100.0), TIGER_ATTACKS, TIGER_BYTES;
    Tiger192 = "tiger-192" [] by tiger::TIGER_192, Research, category 3,
        public 928, private 1106, ciphertext 1280, secret 32, cost 9,
        failure -187.1 recomputed Some(-106.0), TIGER_ATTACKS, TIGER_BYTES;
    Tiger256 = "tiger-256" [] by tiger::TIGER_256, Weak, category 5,
        public 928, private 1191, ciphertext 1408, secret 32, cost 12,
        failure -163.21 recomputed Some(-66.0), TIGER_256_ATTACKS, TIGER_BYTES;
    LizarMongComfort = "lizarmong-comfort" [] by lizarmong::COMFORT, Weak, category 1,
        public 544, private 1120, ciphertext 640, secret 32, cost 5,
        failure -179.0 recomputed Some(-49.0), LIZARMONG_ATTACKS, LIZARMONG_BYTES;
    LizarMongStrong = "lizarmong-strong" [] by lizarmong::STRONG, Weak, category 5,
        public 1056, private 2208, ciphertext 1280, secret 64, cost 10,
        failure -302.0 recomputed Some(-49.0), LIZARMONG_ATTACKS, LIZARMONG_BYTES;
}

const NO_KNOWN_ATTACK: &str = "None known below the claimed category.";
const LIZARD_ATTACKS: &str = "\
    None known on the scheme, which has had little analysis since it left NIST's process after \
    round 1. The claimed failure rate is for one coefficient, the recomputed one for a \
    ciphertext.";
const LIZARD_N1300_ATTACKS: &str = "\
    Submitted as category 5, but encryption rests on the same parameters as the category 3 sets. \
    Little analysed. The claimed failure rate is for one coefficient, the recomputed one for a \
    ciphertext.";
const LAC_ATTACKS: &str = "\
    Failure attacks (ePrint 2019/1308, 2018/1172; no figures for these exact sets) and timing \
    attacks on its decoder (2019/292; ours is constant time). Coins do not depend on the key, so \
    one search for weak ciphertexts serves against every key. The recomputed failure rate is \
    probably still too low.";
const TIGER_ATTACKS: &str = "\
    Bit errors are correlated, so it fails far more often than claimed. The paper overstates the \
    rounding noise, worth 9 to 12 bits of security. Since merged into SMAUG-T.";
const TIGER_256_ATTACKS: &str = "\
    Honest ciphertexts fail near 2^-66 and each failure leaks about the private key. The paper \
    overstates the rounding noise, worth 16 bits of security. Since merged into SMAUG-T.";
const LIZARMONG_ATTACKS: &str = "\
    Honest ciphertexts fail near 2^-49, chosen ones more often, and each failure leaks about the \
    private key. Meet-LWE puts Strong at 2^226, below its claim. No published analysis was \
    found.";
const FIPS_203: &str = "FIPS 203; passes NIST's ACVP vectors.";
const X_WING_DRAFT: &str = "draft-connolly-cfrg-xwing-kem; passes its vectors.";
const LIZARD_BYTES: &str = "\
    The submitters' round-1 software, in a fresh process. Official answer files were not \
    available.";
const LAC_BYTES: &str = "\
    The v2 C code, in Walters and Sinha Roy's copy. No official answer files were found.";
const TIGER_BYTES: &str = "\
    Nobody else's: it differs from the authors' v3.0 program, whose sampler loses -1 entries and \
    which leaves out e2. Both are corrected to follow the paper.";
const LIZARMONG_BYTES: &str = "\
    The authors' program for keys and secrets; ciphertexts are packed to the paper's size, in \
    our own layout. No official answer files exist.";
