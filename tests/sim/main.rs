//! The production state machines in virtual time. Every run follows from one seed.

mod absence;
mod admin;
mod admin_tournament;
mod bursts;
mod chaos;
mod chaos_admin;
mod chaos_hosted;
mod chaos_tournament;
mod cluster;
mod congestion;
mod dialling;
mod durability;
mod faults;
mod host;
mod line_program;
mod lobby;
mod net;
mod overload;
mod referee;
mod restart;
mod tournament;
mod tournament_options;
mod transport;
mod watchdog;
mod world;
