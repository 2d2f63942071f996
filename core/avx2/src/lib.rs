//! AVX2 kernels for lattice arithmetic and hashing, behind safe functions.
