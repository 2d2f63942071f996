//! Login from a PIN file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::digest;
use cryptoki::error::{Error as ModuleError, RvError};
use cryptoki::session::{Session, UserType};
use cryptoki::slot::TokenInfo;
use cryptoki::types::AuthPin;
use kemd_formats::{files, text};
use parking_lot::Mutex;
use zeroize::Zeroizing;

use super::fault::Fault;

/// The SHA-256 of the last PIN that the token refused. Tokens lock after a few wrong tries, so it is
/// never offered again; the supervisor keeps it for the next life of the token's process.
pub(crate) type RefusedPin = Arc<Mutex<Option<Vec<u8>>>>;

pub(super) struct Login {
    pin_file: Option<PathBuf>,
    refused: RefusedPin,
}

impl Login {
    pub(super) fn new(pin_file: Option<PathBuf>, refused: RefusedPin) -> Self {
        Self { pin_file, refused }
    }

    /// Logs in every session of the token. The file is read afresh, so the PIN can be changed.
    pub(super) fn perform(&self, session: &Session, token: &TokenInfo) -> Result<(), Fault> {
        let problem =
            |what: &str| Fault::configuration(format!("PKCS#11 token {:?} {what}", token.label()));
        let path = match &self.pin_file {
            Some(path) => path,
            None if token.login_required() => return Err(problem("needs a PIN file")),
            None => return Ok(()),
        };
        let wrong_pin = || problem(&format!("refused the PIN in {}", path.display()));

        let pin = read_pin(path).map_err(|cause| {
            Fault::configuration(format!("PIN file {}: {cause}", path.display()))
        })?;
        let digest = digest::digest(&digest::SHA256, pin.as_bytes());
        if let Some(refused) = &*self.refused.lock()
            && verify_slices_are_equal(refused, digest.as_ref()).is_ok()
        {
            return Err(wrong_pin());
        }
        // A new kemd cannot know which PINs an earlier one tried, but the token counts them.
        if token.user_pin_final_try() || token.user_pin_locked() {
            return Err(problem(LAST_TRY));
        }
        match session.login(UserType::User, Some(&AuthPin::from(pin.as_str()))) {
            Ok(()) | Err(ModuleError::Pkcs11(RvError::UserAlreadyLoggedIn, _)) => Ok(()),
            Err(ModuleError::Pkcs11(
                RvError::PinIncorrect | RvError::PinInvalid | RvError::PinLenRange,
                _,
            )) => {
                *self.refused.lock() = Some(digest.as_ref().to_vec());
                Err(wrong_pin())
            }
            Err(error) => Err(Fault::from(error).explain("the PKCS#11 token refused the login")),
        }
    }
}

fn read_pin(path: &Path) -> Result<Zeroizing<String>, Box<dyn std::error::Error>> {
    match text::decode_text(&files::read(path, MAX_FILE_LEN)?)?.trim() {
        "" => Err("it is empty".into()),
        pin if pin.contains('\n') => Err("it has more than one line".into()),
        pin => Ok(Zeroizing::new(pin.into())),
    }
}

const MAX_FILE_LEN: usize = 1 << 10;
const LAST_TRY: &str = "is locked, or would be by one more wrong PIN, so none was offered; check the \
    PIN file, and log in once with the vendor's tool to clear the count";
