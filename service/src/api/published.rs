//! The public keys that the operator has chosen to give to callers with no identity.

use std::net::IpAddr;
use std::num::NonZero;

use kemd_proto::v1;
use tokio::time::Instant;

use super::app::App;
use super::call::parse_key_name;
use super::senders::describe_public_key;
use crate::keys::Lookup;
use crate::limits::Reservation;
use crate::model::error::{Error, Reason, Result};
use crate::model::identity::Identity;

impl App {
    /// Counts a stranger's connection. The rate is higher than that of requests, so that a caller
    /// who is a little too fast is told so.
    pub(crate) fn admit_handshake(&self, address: IpAddr) -> bool {
        let rate = self
            .settings
            .public
            .requests_per_second
            .saturating_mul(HANDSHAKES_PER_REQUEST);
        self.handshakes.admit(address, rate).is_ok()
    }

    /// Counts a request of a stranger, before anything is done for it.
    pub(crate) fn admit_stranger(&self, address: IpAddr) -> Result<()> {
        (self.strangers).admit(address, self.settings.public.requests_per_second)
    }

    /// The key, and the memory to hold until it has been sent.
    pub(crate) async fn published_key(
        &self,
        request: v1::GetPublicKeyRequest,
    ) -> Result<(v1::PublicKey, Reservation<Identity>)> {
        let name = parse_key_name(&request.name)?;
        let not_published = || Reason::KeyNotFound.because(format!("no key {name} is published"));
        if !(self.settings.public.keys.iter()).any(|pattern| pattern.matches(name.as_str())) {
            return Err(not_published());
        }
        let account = &self.limits.account(&Identity::stranger(), None)?;
        let (version, since) = (Some(request.version).filter(|&it| it > 0), Instant::now());
        let found = (self.keys.cache).public(&name, version, Lookup { since, account });
        // Other messages speak of the store and of master keys, which are no stranger's business.
        let found = found.await.map_err(|error: Error| match error.reason {
            Reason::KeyNotFound | Reason::KeyDisabled => not_published(),
            Reason::VersionNotFound | Reason::VersionNotEnabled => error,
            reason => reason.because("the key cannot be given out now"),
        })?;
        let memory = account.reserve(found.half.as_bytes().len() * 5 / 2)?;
        let key = describe_public_key(&found, &request.format, &self.settings)?;
        Ok((key, memory))
    }
}

const HANDSHAKES_PER_REQUEST: NonZero<u32> = NonZero::new(4).unwrap();
