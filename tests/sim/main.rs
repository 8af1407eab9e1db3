//! The production state machines in virtual time. Every run follows from one seed.

mod absence;
mod chaos;
mod faults;
mod lobby;
mod net;
mod referee;
mod tournament;
mod transport;
mod watchdog;
mod world;
