//! What the service says about itself: its algorithms, who has which rights, and its status.

use kemd_core::Algorithm;
use kemd_hsm_driver::DeviceHealth;
use kemd_proto::{MAX_BATCH_ITEMS, MAX_REQUEST_BYTES, v1};
use strum::VariantArray;

use super::app::{App, RELEASE};
use super::call::Call;
use crate::access::Applied;
use crate::model::error::Result;
use crate::model::placement::Placement;

impl App {
    pub(crate) async fn list_algorithms(
        &self,
        _: &Call,
        _: v1::ListAlgorithmsRequest,
    ) -> Result<v1::ListAlgorithmsResponse> {
        let describe = |&algorithm: &Algorithm| {
            let info = algorithm.info();
            let offered = Placement::VARIANTS
                .iter()
                .filter(|&&placement| self.engine.home(placement, algorithm).is_ok());
            // JSON is the bulkier protocol. The margins cover the names and a fingerprint.
            let item_len = info.ciphertext_len.div_ceil(3) * 4 + 160;
            v1::Algorithm {
                name: algorithm.name().into(),
                status: info.status.name().into(),
                public_key_bytes: info.public_key_len as u32,
                private_key_bytes: info.private_key_len as u32,
                ciphertext_bytes: info.ciphertext_len as u32,
                shared_secret_bytes: info.shared_secret_len as u32,
                claimed_category: info.claimed_category.into(),
                claimed_failure_log2: info.claimed_failure_log2,
                recomputed_failure_log2: info.recomputed_failure_log2,
                known_attacks: info.known_attacks.into(),
                compatibility: info.compatibility.into(),
                max_batch_items: ((MAX_REQUEST_BYTES - 256) / item_len).min(MAX_BATCH_ITEMS) as u32,
                cost: info.cost,
                placements: offered.map(ToString::to_string).collect(),
            }
        };
        Ok(v1::ListAlgorithmsResponse {
            algorithms: Algorithm::ALL.iter().map(describe).collect(),
            notice: NOTICE.into(),
        })
    }

    pub(crate) async fn who_am_i(
        &self,
        call: &Call,
        _: v1::WhoAmIRequest,
    ) -> Result<v1::WhoAmIResponse> {
        let permissions = &call.permissions;
        let describe = |rule: &Applied| v1::Grant {
            keys: rule.keys.iter().map(ToString::to_string).collect(),
            rights: rule.rights.iter().map(ToString::to_string).collect(),
        };
        Ok(v1::WhoAmIResponse {
            identity: call.identity().to_string(),
            expire_time: Some(call.caller.expires.into()),
            grants: permissions.grants.iter().map(describe).collect(),
            denials: permissions.denials.iter().map(describe).collect(),
            work_per_second: permissions.work_per_second.map(Into::into),
            max_keys: permissions.quota.keys.unsigned_abs(),
            max_versions: permissions.quota.versions.unsigned_abs(),
            max_stored_bytes: permissions.quota.bytes.unsigned_abs(),
        })
    }

    pub(crate) async fn get_key_access(
        &self,
        call: &Call,
        request: v1::GetKeyAccessRequest,
    ) -> Result<v1::GetKeyAccessResponse> {
        let name = call.key(&request.name)?;
        Ok(v1::GetKeyAccessResponse {
            rules: self.access.policy().rules_on(&name),
        })
    }

    pub(crate) async fn get_status(
        &self,
        _: &Call,
        _: v1::GetStatusRequest,
    ) -> Result<v1::GetStatusResponse> {
        let describe = |(driver, health): (&'static str, DeviceHealth)| v1::Device {
            throughput: self.engine.throughput.of(driver, &health.name),
            driver: driver.into(),
            name: health.name,
            healthy: health.healthy,
            detail: health.detail,
            slots_used: health.slots_used as u32,
            slots: health.slots as u32,
            decapsulations: health.decapsulations,
            faults: health.faults,
            resets: health.resets,
        };
        let protections = self.engine.protections().into_iter();
        let protections = protections.map(|protection| v1::Protection {
            name: protection.name,
            in_force: protection.in_force,
            detail: protection.detail,
        });
        Ok(v1::GetStatusResponse {
            release: RELEASE.into(),
            ready: self.is_ready(),
            uptime: Some(self.started.elapsed().into()),
            backend: self.engine.backend.name().into(),
            workers: self.engine.software().capabilities.workers as u32,
            store: self.keys.repository.store_kind().into(),
            store_age: Some(self.keys.cache.age().into()),
            cache_bytes: self.keys.cache.memory_size(),
            queued_items: self
                .engine
                .lanes()
                .iter()
                .map(|lane| lane.queued_items() as u64)
                .sum(),
            devices: self.engine.devices().map(describe).collect(),
            broken_files: (self.watched_files())
                .filter(|(_, is_failing)| *is_failing)
                .map(|(file, _)| file.into())
                .collect(),
            protections: protections.collect(),
        })
    }
}

const NOTICE: &str = "Nothing here is certified or audited. Use a standard algorithm unless you are studying the others. \
                      Power and fault attacks are outside the software driver's promise.";
