//! Components straight from each toolchain.
