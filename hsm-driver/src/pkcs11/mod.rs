//! The driver of PKCS#11 tokens.
