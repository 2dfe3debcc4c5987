//! mocha
