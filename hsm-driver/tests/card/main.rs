//! The card driver, on the simulated card and on a file that stands in for a mapped device.

mod devices;
mod faults;
mod rig;
mod secrets;
mod slots;
mod versions;
