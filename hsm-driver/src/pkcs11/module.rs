//! The vendor's library, and the choice of one of its tokens.

use std::ffi::CString;
use std::path::Path;
use std::ptr::NonNull;

use cryptoki::context::{CInitializeArgs, CInitializeFlags, Pkcs11};
use cryptoki::error::{Error as ModuleError, RvError};
use cryptoki::slot::{Slot, TokenInfo};

use super::fault::Fault;
use crate::Error;

pub(super) struct Module {
    pub(super) library: Pkcs11,
    parameters: Option<CString>,
}

impl Module {
    pub(super) fn load(path: &Path, parameters: Option<&str>) -> Result<Self, Error> {
        let problem = |cause: String| {
            Error::Configuration(format!("PKCS#11 module {}: {cause}", path.display()))
        };
        let parameters = parameters.map(CString::new).transpose();
        let parameters =
            parameters.map_err(|_| problem("its parameters hold a zero byte".into()))?;
        let library = Pkcs11::new(path).map_err(|error| {
            // The dynamic loader's own words are at the end of the chain.
            let mut cause: &dyn std::error::Error = &error;
            while let Some(source) = cause.source() {
                cause = source;
            }
            problem(cause.to_string())
        })?;
        Ok(Self {
            library,
            parameters,
        })
    }

    /// Initialises the library, unless it is initialised already.
    pub(super) fn start(&self) -> Result<(), Fault> {
        match self.library.initialize(self.arguments()) {
            Ok(()) | Err(ModuleError::Pkcs11(RvError::CryptokiAlreadyInitialized, _)) => Ok(()),
            Err(error) => Err(Fault::from(error).explain(
                "the PKCS#11 module did not start; check its configuration and parameters",
            )),
        }
    }

    /// Makes the library forget its tokens. No other call may be under way.
    pub(super) fn stop(&self) {
        // This fails only if the library is stopped already.
        let _ = self.library.clone().finalize();
    }

    /// The token with this label or, with no label, the only token.
    pub(super) fn find_token(&self, label: Option<&str>) -> Result<(Slot, TokenInfo), Fault> {
        let tokens: Vec<_> = (self.library.get_slots_with_token()?.into_iter())
            // A broken token in another slot is not our concern.
            .filter_map(|slot| Some((slot, self.library.get_token_info(slot).ok()?)))
            .filter(|(_, info)| info.token_initialized())
            .collect();
        let mut wanted = (tokens.iter())
            .filter(|(_, info)| label.is_none_or(|label| label.trim() == info.label()));
        let problem = match (wanted.next(), wanted.next(), label) {
            (Some(token), None, _) => return Ok(token.clone()),
            (None, _, None) => "no initialised token".into(),
            (None, _, Some(label)) => format!("no token labelled {label:?}"),
            (Some(_), _, None) => "several tokens, so one must be named by its label".into(),
            (Some(_), _, Some(label)) => format!("several tokens labelled {label:?}"),
        };
        let labels: Vec<_> = tokens.iter().map(|(_, info)| info.label()).collect();
        Err(Fault::configuration(format!(
            "the PKCS#11 module has {problem}; its tokens are {labels:?}"
        )))
    }

    #[expect(unsafe_code, reason = "the parameters travel as a raw pointer")]
    fn arguments(&self) -> CInitializeArgs {
        let flags = CInitializeFlags::OS_LOCKING_OK;
        let Some(parameters) = &self.parameters else {
            return CInitializeArgs::new(flags);
        };
        let text = NonNull::from(parameters.as_bytes_with_nul()).cast();
        // SAFETY: `text` is a C string that lives until the library is stopped and unloaded.
        // Modules that take parameters only read it; the standard has all others refuse it.
        unsafe { CInitializeArgs::new_with_reserved(flags, text) }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.stop();
    }
}
