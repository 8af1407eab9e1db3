//! Several servers on one database in memory.

mod chaos;
mod failures;
mod ledger;
mod machine;
mod rig;
mod together;
