//! Custody in processes of its own.
//!
//! ```text
//! kemd ─ supervisor ┬ keys    the master keys and the software driver; no file, no network
//!                   ├ card    the cards; no network
//!                   └ token   the vendor's PKCS#11 module
//! ```
//!
//! Confinement is inherited, so the processes are started by a supervisor that has none. It reads
//! the key files for the key process, and restarts a child that dies or hangs. Each process has one
//! `control` socket to its parent. To reach another, it makes a socket pair and asks the supervisor
//! to pass one end on; frames then go straight between the two.

mod child;
mod control;
mod device;
mod fault;
mod frame;
mod fuzzing;
mod heap;
mod key_files;
mod launch;
mod life;
mod link;
mod monitor;
mod protocol;
mod relay;
mod remote;
mod sandbox;
mod server;
mod standalone;
mod supervisor;
mod wire;

pub use child::child_main;
pub use fuzzing::fuzz_frame;
pub use heap::return_large_blocks;
pub use launch::KeyProcess;
pub use life::Launcher;
pub use remote::RemoteCustody;
pub use sandbox::protect_memory;
pub use standalone::{Standalone, connect};
