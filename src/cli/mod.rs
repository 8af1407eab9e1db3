//! What the programs share at their edge: arguments, key files, logs, signals and exits.

mod address;
mod failure;
mod folders;
pub mod key_file;
mod log;
mod player_args;
mod process;
mod serving;
mod values;

pub use address::{Address, DEFAULT_PORT};
pub use failure::{Failure, parse_arguments};
pub use folders::{default_data_folder, folders};
pub use log::{init_logging, say};
pub use player_args::PlayerArgs;
pub use process::{runtime, stop_signal};
pub use serving::{explain_listen_error, publish_results};
pub use values::{check_opening_length, entrant_limits, parse_clock, parse_duration, random_seed};
