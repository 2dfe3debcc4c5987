//! test_options
