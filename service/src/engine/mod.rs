//! The drivers, each behind its own queue, and the choice among them that a key's placement makes.

mod fair_queue;
mod job;
mod lane;
mod resident;
mod routing;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod throughput;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use kemd_core::{Algorithm, Backend};
use kemd_hsm_driver::custody::{Custody, DriverKind, Protection};
use kemd_hsm_driver::{self as driver, DeviceHealth, KeyId, WrappedKey};
use tokio::time::Instant;

pub(crate) use self::job::{Ticket, Work};
pub(crate) use self::lane::Lane;
use self::resident::Resident;
pub(crate) use self::resident::Unsaved;
pub(crate) use self::routing::{Answer, Placed};
use self::routing::{OnCard, Router};
use self::throughput::Throughput;
use crate::model::error::{Reason, Result};
use crate::model::placement::Placement;
use crate::telemetry::Metrics;

pub(crate) struct Engine {
    pub(crate) backend: Backend,
    /// Software first.
    lanes: Vec<Arc<Lane>>,
    router: Router,
    pub(crate) throughput: Throughput,
}

impl Engine {
    /// `workers` is for the software driver, and `queued_work` for each driver.
    pub(crate) fn start(
        custody: &Arc<dyn Custody>,
        workers: Option<usize>,
        queued_work: u64,
        metrics: &Metrics,
    ) -> std::io::Result<Self> {
        let mut lanes = Vec::new();
        for (driver, mut capabilities) in custody.drivers().iter().cloned() {
            if let (DriverKind::Software, Some(workers)) = (driver, workers) {
                capabilities.workers = workers;
            }
            lanes.push(Lane::start(
                custody.clone(),
                (driver, capabilities),
                queued_work,
                metrics.lane(driver.name()),
            )?);
        }
        Ok(Self {
            backend: custody.backend(),
            router: Router::new(lanes.clone(), metrics),
            throughput: Throughput::default(),
            lanes,
        })
    }

    pub(crate) fn lanes(&self) -> &[Arc<Lane>] {
        &self.lanes
    }

    pub(crate) fn software(&self) -> &Arc<Lane> {
        &self.lanes[0]
    }

    /// Every device, with its driver's name.
    pub(crate) fn devices(&self) -> impl Iterator<Item = (&'static str, DeviceHealth)> {
        self.lanes.iter().flat_map(|lane| {
            let devices = lane.health().into_iter();
            devices.map(|health| (lane.driver.name(), health))
        })
    }

    pub(crate) fn protections(&self) -> Vec<Protection> {
        self.software().custody.protections()
    }

    /// That of one decapsulation or encapsulation.
    pub(crate) fn work(&self, algorithm: Algorithm) -> Work {
        let cost = algorithm.info().cost;
        // In a batch, a unit of cost takes about a microsecond with vector instructions.
        let unit_nanos = match self.backend == Backend::PORTABLE {
            true => 4000,
            false => 1000,
        };
        Work {
            price: cost.into(),
            nanos: (cost * unit_nanos).into(),
        }
    }

    /// That of making and storing a key pair.
    pub(crate) fn key_work(&self, algorithm: Algorithm) -> Work {
        let Work { price, nanos } = self.work(algorithm);
        Work {
            price: 20 * price,
            nanos: 20 * nanos,
        }
    }

    /// The driver that makes and keeps the keys of a placement.
    pub(crate) fn home(&self, placement: Placement, algorithm: Algorithm) -> Result<&Arc<Lane>> {
        let (driver, setting) = match placement {
            Placement::Software | Placement::Auto => return Ok(self.software()),
            Placement::Card => (DriverKind::Card, "card.devices"),
            Placement::Sealed => (DriverKind::Sealed, "card.devices and card.tickets"),
            Placement::Pkcs11 => (
                DriverKind::Pkcs11,
                "pkcs11.module to a token that has ML-KEM",
            ),
        };
        let refuse = |message: String| Err(Reason::PlacementUnavailable.because(message));
        match self.lane(driver) {
            Some(lane) if lane.supports(algorithm) => Ok(lane),
            Some(lane) => {
                let supported = lane.capabilities.algorithms.iter();
                let names: Vec<_> = supported.map(|known| known.name()).collect();
                refuse(format!(
                    "the {placement} driver does not support {algorithm}, only {}",
                    names.join(", ")
                ))
            }
            None => refuse(format!(
                "this server has no {placement} driver; set {setting}"
            )),
        }
    }

    /// The driver that the keys of a placement may have to wait for.
    pub(crate) fn slowest(&self, placement: Placement) -> DriverKind {
        match placement {
            Placement::Auto if self.lane(DriverKind::Card).is_some() => DriverKind::Card,
            Placement::Software | Placement::Auto => DriverKind::Software,
            Placement::Card => DriverKind::Card,
            Placement::Sealed => DriverKind::Sealed,
            Placement::Pkcs11 => DriverKind::Pkcs11,
        }
    }

    /// Makes a key pair on `lane`, or takes in the encoded one that `import` holds.
    pub(crate) async fn make(
        &self,
        lane: &Arc<Lane>,
        ticket: &Ticket,
        (id, algorithm): (KeyId, Algorithm),
        import: Option<Bytes>,
    ) -> Result<(Arc<WrappedKey>, Unsaved)> {
        let owner = lane.clone();
        let make = move || {
            let (custody, driver) = (&owner.custody, owner.driver);
            let key_pair = match import {
                Some(encoded) => custody.import(driver, &id, &encoded, Some(algorithm)),
                None => custody.generate(driver, &id, algorithm),
            }?;
            let key_pair = Arc::new(key_pair);
            Ok((key_pair.clone(), Unsaved::new(owner, key_pair)))
        };
        lane.run(ticket, self.key_work(algorithm), make).await?
    }

    /// The algorithm and the public half of an encoded private key.
    pub(crate) async fn inspect_import(
        &self,
        ticket: &Ticket,
        encoded: Bytes,
        algorithm: Option<Algorithm>,
    ) -> Result<(Algorithm, Vec<u8>)> {
        let (lane, work) = (
            self.software(),
            self.key_work(algorithm.unwrap_or_default()),
        );
        let custody = lane.custody.clone();
        let inspect = move || custody.inspect_import(&encoded, algorithm);
        Ok(lane.run(ticket, work, inspect).await??)
    }

    /// Erases whatever a device keeps of a key pair.
    pub(crate) async fn erase(
        &self,
        ticket: &Ticket,
        placement: Placement,
        key_pair: Arc<WrappedKey>,
    ) -> Result<()> {
        // A card keeps nothing that lasts, so a replica without a working one can finish the job.
        let lane = match placement {
            Placement::Card | Placement::Sealed => self.software(),
            _ => self.home(placement, key_pair.algorithm)?,
        };
        let (custody, driver) = (lane.custody.clone(), lane.driver);
        let work = self.work(key_pair.algorithm);
        let erase = move || custody.erase(driver, &key_pair);
        Ok(lane.run(ticket, work, erase).await??)
    }

    /// Loads a key on `home`, and an `auto` key on the card as well. Blocks.
    pub(crate) fn load(
        &self,
        home: &Arc<Lane>,
        placement: Placement,
        key: &WrappedKey,
    ) -> Result<Placed, driver::Error> {
        let work = self.work(key.algorithm);
        let home = Resident::load(home, key, work)?;
        let card = match self.lane(DriverKind::Card) {
            Some(card) if placement == Placement::Auto && card.supports(key.algorithm) => {
                match Resident::load(card, key, work) {
                    Err(driver::Error::Device(_)) => OnCard::Failed(Instant::now() + CARD_RETRY),
                    // As for an ML-KEM key that has no seed.
                    Err(driver::Error::Refused(_)) => OnCard::Never,
                    loaded => OnCard::Loaded(loaded?),
                }
            }
            _ => OnCard::Never,
        };
        let card_is_spare = matches!(
            key.algorithm,
            Algorithm::MlKem512 | Algorithm::MlKem768 | Algorithm::MlKem1024
        );
        Ok(Placed {
            home,
            card,
            card_is_spare,
        })
    }

    /// Decapsulates each item where its key is placed, and answers in order.
    pub(crate) async fn decapsulate(
        &self,
        ticket: &Ticket,
        items: &[(&Placed, &Bytes)],
    ) -> Vec<Answer> {
        self.router.decapsulate(ticket, items).await
    }

    fn lane(&self, driver: DriverKind) -> Option<&Arc<Lane>> {
        self.lanes.iter().find(|lane| lane.driver == driver)
    }
}

const CARD_RETRY: Duration = Duration::from_secs(5);
