//! Login from a PIN file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use aws_lc_rs::constant_time::verify_slices_are_equal;
use cryptoki::error::{Error as ModuleError, RvError};
use cryptoki::session::{Session, UserType};
use cryptoki::slot::TokenInfo;
use cryptoki::types::AuthPin;
use kemd_formats::text;
use zeroize::Zeroizing;

use super::fault::Fault;

pub(super) struct Login {
    pin_file: Option<PathBuf>,
    /// Tokens lock after a few wrong tries, so a refused PIN is never offered again.
    refused: Option<Zeroizing<String>>,
}

impl Login {
    pub(super) fn new(pin_file: Option<PathBuf>) -> Self {
        Self {
            pin_file,
            refused: None,
        }
    }

    /// Logs in every session of the token. The file is read afresh, so the PIN can be changed.
    pub(super) fn perform(&mut self, session: &Session, token: &TokenInfo) -> Result<(), Fault> {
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
        if let Some(refused) = &self.refused
            && verify_slices_are_equal(refused.as_bytes(), pin.as_bytes()).is_ok()
        {
            return Err(wrong_pin());
        }
        match session.login(UserType::User, Some(&AuthPin::from(pin.as_str()))) {
            Ok(()) | Err(ModuleError::Pkcs11(RvError::UserAlreadyLoggedIn, _)) => Ok(()),
            Err(ModuleError::Pkcs11(
                RvError::PinIncorrect | RvError::PinInvalid | RvError::PinLenRange,
                _,
            )) => {
                self.refused = Some(pin);
                Err(wrong_pin())
            }
            Err(error) => Err(Fault::from(error).explain("the PKCS#11 token refused the login")),
        }
    }
}

fn read_pin(path: &Path) -> Result<Zeroizing<String>, Box<dyn std::error::Error>> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(MAX_FILE_LEN + 1));
    File::open(path)?
        .take(MAX_FILE_LEN as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_LEN {
        return Err("it is larger than 1 KiB".into());
    }
    match text::decode_text(&bytes)?.trim() {
        "" => Err("it is empty".into()),
        pin if pin.contains('\n') => Err("it has more than one line".into()),
        pin => Ok(Zeroizing::new(pin.into())),
    }
}

const MAX_FILE_LEN: usize = 1 << 10;
