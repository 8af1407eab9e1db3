//! The host's part in the chaos: random commands amid the faults, and exports once all has healed.

use noughts::{
    admin::Fault,
    client::Intent,
    net::{SecretKey, link::Profile},
    protocol::{AdminReply, AdminRequest, Name},
    server::store::Rulings,
};
use rand::{RngExt, seq::IndexedRandom};

use crate::{
    chaos::{pick, random_profile},
    host::HOST_KEY,
    world::World,
};

/// The key that most players have.
const PLAYER_KEY: SecretKey = SecretKey([2; 32]);

/// Begins a command, unless the last is still under way. It then meets whatever faults come next.
pub fn give_command(world: &mut World) {
    // Or a mute would seldom be put to the test.
    (0..world.nodes.len()).for_each(|node| world.intend(node, Intent::Chat("hi".into())));
    if let Some(last) = world.consoles.last() {
        let Some(reply) = &last.reply else { return };
        if let Ok(AdminReply::Done { .. }) = reply {
            check_is_stored(&last.request, &world.disk.saved().rulings);
        }
        assert!(!matches!(reply, Err(Fault::Nonsense | Fault::TooOld | Fault::Full)), "{reply:?}");
    }
    let request = random_request(world);
    world.profile = random_profile(&mut world.rng);
    world.watchdog.command_given(&request);
    world.begin_command(HOST_KEY, request);
}

/// A player tries a command, and waits to be refused.
pub fn try_a_players_key(world: &mut World) {
    let (request, commands) = (random_request(world), world.consoles.len());
    let reply = world.command_with(PLAYER_KEY, request);
    assert!(reply.is_err(), "a player's key got {reply:?}");
    world.consoles.truncate(commands);
}

fn random_request(world: &mut World) -> AdminRequest {
    let rulings = world.disk.saved().rulings;
    let original = world.nodes.choose(&mut world.rng).unwrap().config.name.clone();
    let renamed = rulings.former_names.iter().find(|former| former.folded == *original.folded());
    let name = renamed.map_or(&original, |former| &former.name).to_string();
    // Nearly everyone shares one key, so a ban that stood for long would end all play.
    if let Some(banned) = rulings.restricted.iter().find(|entry| entry.is_banned) {
        return AdminRequest::Unban { name: banned.name.to_string() };
    }
    match world.rng.random_range(0..20) {
        0..7 => {
            let stem = original.to_string();
            let stem = stem.split('~').next().unwrap_or_default();
            AdminRequest::Rename {
                old: name,
                new: format!("{stem}{}", pick(&mut world.rng, &["", "~a", "~b"])),
            }
        }
        7..9 => AdminRequest::Kick { name },
        9..11 => AdminRequest::Ban { name },
        11 => AdminRequest::Release { name },
        12..14 => AdminRequest::Mute { name },
        14 => AdminRequest::Unmute { name },
        15 => AdminRequest::Chat { is_on: world.rng.random() },
        16 => AdminRequest::Say { text: "Five minutes left".into() },
        17 => AdminRequest::NewSeason,
        _ => {
            let reads = [
                AdminRequest::Status,
                AdminRequest::Players { from: 0 },
                AdminRequest::Games { from: 0 },
                AdminRequest::Ladder { season: Some(1), from: 0 },
                AdminRequest::Archive { rest: None },
            ];
            reads.choose(&mut world.rng).unwrap().clone()
        }
    }
}

/// What the host was told is done must be on the disk, whatever has crashed since.
fn check_is_stored(request: &AdminRequest, rulings: &Rulings) {
    let entry = |typed: &str| {
        let name: Name = typed.parse().unwrap();
        rulings.restricted.iter().find(|entry| entry.name == name)
    };
    let is_stored = match request {
        AdminRequest::Ban { name } => entry(name).is_some_and(|entry| entry.is_banned),
        AdminRequest::Unban { name } => entry(name).is_none_or(|entry| !entry.is_banned),
        AdminRequest::Mute { name } => entry(name).is_some_and(|entry| entry.is_muted),
        AdminRequest::Unmute { name } => entry(name).is_none_or(|entry| !entry.is_muted),
        AdminRequest::Chat { is_on } => rulings.is_chat_on == *is_on,
        AdminRequest::NewSeason => rulings.season > 1,
        _ => true,
    };
    assert!(is_stored, "{request:?} was confirmed, and the disk has {rulings:?}");
}

/// For a healed world in which nothing is left to store: the server's memory agrees with its disk.
pub fn check_exports(world: &mut World) {
    world.profile = Profile::lossy(0.0);
    let saved = world.disk.saved();
    let AdminReply::Ladder { season, page } =
        world.command(AdminRequest::Ladder { season: None, from: 0 })
    else {
        panic!("no ladder")
    };
    let is_banned = |folded: &str| {
        let mut restricted = saved.rulings.restricted.iter();
        restricted.any(|entry| entry.is_banned && **entry.name.folded() == *folded)
    };
    let shown = saved.rows.iter().filter(|row| !is_banned(&row.folded));
    let mut stored: Vec<_> =
        shown.map(|row| (row.folded.to_string(), row.points, row.tally.wins)).collect();
    let mut exported: Vec<_> =
        page.rows.iter().map(|row| (Name::fold(&row.name), row.points, row.wins)).collect();
    stored.sort();
    exported.sort();
    assert_eq!((season, exported), (saved.rulings.season, stored));
    for game in world.disk.games() {
        let names = game.record.players.iter().map(|player| Name::fold(&player.name));
        assert!(names.eq(game.seats.iter().map(|seat| seat.folded.to_string())), "{game:?}");
    }
}
