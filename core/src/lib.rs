//! Constant-time post-quantum key encapsulation schemes.
