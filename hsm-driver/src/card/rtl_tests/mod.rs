//! What the RTL promises to any host, checked register by register on the simulator.

mod driver;
mod host;
mod jobs;
mod lizard;
mod sealing;
