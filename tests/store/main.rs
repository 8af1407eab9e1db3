//! The stores. With `--features cluster` and `NOUGHTS_TEST_DATABASE`, PostgreSQL is among them. That is
//! the URL of a database whose user may create others, and each test makes its own.

mod files;
#[cfg(feature = "cluster")]
mod postgres;
mod shared;
mod suite;
