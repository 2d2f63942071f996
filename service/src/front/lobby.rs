//! Where a connection waits until its caller is known. When it is full the oldest is thrown out,
//! so clients that connect and say nothing cannot keep others from connecting.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

pub(super) struct Lobby {
    listener: TcpListener,
    room: Arc<Semaphore>,
    guests: Arc<Mutex<Guests>>,
}

#[derive(Default)]
struct Guests {
    arrivals: u64,
    present: BTreeMap<u64, CancellationToken>,
}

/// A place in the lobby, given up when it is dropped.
pub(super) struct Seat {
    guests: Arc<Mutex<Guests>>,
    number: u64,
    pub(super) evicted: CancellationToken,
    _room: OwnedSemaphorePermit,
}

impl Lobby {
    pub(super) fn new(listener: TcpListener, capacity: usize) -> Self {
        Self {
            listener,
            room: Arc::new(Semaphore::new(capacity)),
            guests: Arc::default(),
        }
    }

    pub(super) async fn accept(&self) -> (TcpStream, SocketAddr, Seat) {
        loop {
            match self.listener.accept().await {
                Ok((socket, peer)) if socket.set_nodelay(true).is_ok() => {
                    return (socket, peer, self.seat().await);
                }
                Ok(_) => {}
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    /// Waits until an evicted guest has really left, so that a burst cannot outrun the closing.
    async fn seat(&self) -> Seat {
        if self.room.available_permits() == 0
            && let Some((_, oldest)) = self.guests.lock().present.pop_first()
        {
            oldest.cancel();
        }
        let room = self.room.clone().acquire_owned().await;
        let mut guests = self.guests.lock();
        guests.arrivals += 1;
        let seat = Seat {
            guests: self.guests.clone(),
            number: guests.arrivals,
            evicted: CancellationToken::new(),
            _room: room.expect("the semaphore is never closed"),
        };
        guests.present.insert(seat.number, seat.evicted.clone());
        seat
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.guests.lock().present.remove(&self.number);
    }
}
