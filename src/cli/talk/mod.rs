//! What `simulate`, `invoke` and `serve` share.
