//! Where a connection waits until its caller is known. When it is full the oldest is thrown out,
//! so clients that connect and say nothing cannot keep others from connecting.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

pub(super) struct Lobby {
    capacity: usize,
    guests: Mutex<Guests>,
}

#[derive(Default)]
struct Guests {
    arrivals: u64,
    present: BTreeMap<u64, CancellationToken>,
}

/// A place in the lobby, given up when it is dropped.
pub(super) struct Seat {
    lobby: Arc<Lobby>,
    number: u64,
    pub(super) evicted: CancellationToken,
}

impl Lobby {
    pub(super) fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self {
            capacity,
            guests: Mutex::default(),
        })
    }

    pub(super) fn enter(self: &Arc<Self>) -> Seat {
        let mut guests = self.guests.lock();
        if guests.present.len() >= self.capacity
            && let Some((_, oldest)) = guests.present.pop_first()
        {
            oldest.cancel();
        }
        guests.arrivals += 1;
        let seat = Seat {
            lobby: self.clone(),
            number: guests.arrivals,
            evicted: CancellationToken::new(),
        };
        guests.present.insert(seat.number, seat.evicted.clone());
        seat
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.lobby.guests.lock().present.remove(&self.number);
    }
}
