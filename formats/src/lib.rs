//! Key encodings, HPKE, envelopes and sealed files for kemd.
