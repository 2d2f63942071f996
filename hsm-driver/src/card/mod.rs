//! The driver of the FPGA card.
