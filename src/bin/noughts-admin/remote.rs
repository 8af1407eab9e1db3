//! The server, as something to ask and wait for: an [`Admin`] with a socket and a clock.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use noughts::{
    admin::{Admin, Fault},
    cli::{self, Address, Failure, key_file},
    net::{
        Dialer, PublicKey, Refusal, SecretKey,
        io::{ClientSocket, Clock, entropy},
    },
    protocol::{AdminReply, AdminRequest, Page},
    server::store::ADMIN_KEY,
    time::{Time, earliest, secs},
};
use tokio::runtime::Runtime;

use crate::args::ConnectionArgs;

const PATIENCE: Duration = secs(5);
/// As long as a server's games wait for their players after a restart, by default.
const PATIENCE_WHILE_WAITING: Duration = secs(300);

pub struct Remote {
    address: Address,
    addresses: Vec<SocketAddr>,
    key_path: PathBuf,
    pub key: SecretKey,
    server_key: Option<PublicKey>,
    /// As the host gave it.
    patience: Option<Duration>,
    /// `None` until there is something to ask.
    admin: Option<Admin>,
    socket: ClientSocket,
    clock: Clock,
    runtime: Runtime,
}

/// For a reply that is not the kind that was asked for.
pub fn nonsense() -> Failure {
    Failure::other("the server's reply makes no sense; check that both programs are up to date")
}

impl Remote {
    pub fn new(args: &ConnectionArgs) -> Result<Self, Failure> {
        let address = Address::parse(args.server.as_slice())?;
        let addresses = address.resolve_server()?;
        let usual = || Some(cli::default_data_folder(address.port)?.join(ADMIN_KEY));
        let key_path = (args.key.clone().or_else(usual))
            .ok_or_else(|| Failure::other("this account has no data folder; give --key"))?;
        let key = key_file::load(&key_path)?.ok_or_else(|| {
            Failure::other(format!(
                "there is no {}; give --key the {ADMIN_KEY} that the server names when it starts",
                key_path.display()
            ))
        })?;
        let runtime = cli::runtime()?;
        let socket = runtime
            .block_on(async { ClientSocket::open(args.link) })
            .map_err(|error| Failure::other(format!("cannot open a UDP socket ({error})")))?;
        Ok(Self {
            address,
            addresses,
            key_path,
            key,
            server_key: args.server_key,
            patience: args.patience,
            admin: None,
            socket,
            clock: Clock::start(),
            runtime,
        })
    }

    /// A reply that says that the request failed is a failure too.
    pub fn ask(&mut self, request: AdminRequest) -> Result<AdminReply, Failure> {
        let now = self.clock.now();
        let dial = || {
            let (key, addresses) = (self.key.clone(), self.addresses.clone());
            let dialer = Dialer::new(now, key, addresses, self.server_key, entropy());
            Admin::new(dialer, self.patience.unwrap_or(PATIENCE))
        };
        self.admin.get_or_insert_with(dial).handle_request(now, request);
        match self.run(None, Admin::poll_reply).expect("a request ends in a reply or a fault") {
            Ok(AdminReply::Failed { text }) => Err(Failure::other(text)),
            Ok(reply) => Ok(reply),
            Err(fault) => Err(self.explain(fault)),
        }
    }

    /// Returns the server's sentence about it.
    pub fn change(&mut self, request: AdminRequest) -> Result<String, Failure> {
        match self.ask(request)? {
            AdminReply::Done { text } => Ok(text),
            _ => Err(nonsense()),
        }
    }

    /// Every row of a list, of which `page` fetches the part that begins at a given place.
    pub fn collect<T>(
        &mut self,
        mut page: impl FnMut(&mut Self, u64) -> Result<Page<T>, Failure>,
    ) -> Result<Vec<T>, Failure> {
        let (mut all, mut from) = (Vec::new(), 0);
        loop {
            let Page { rows, next } = page(self, from)?;
            all.extend(rows);
            match next {
                None => return Ok(all),
                Some(next) if next > from => from = next,
                Some(_) => return Err(nonsense()),
            }
        }
    }

    /// Keeps the connection up for a while. Later requests then outlast a restart of the server.
    pub fn wait(&mut self, span: Duration) {
        if let Some(admin) = &mut self.admin {
            admin.patience = self.patience.unwrap_or(PATIENCE_WHILE_WAITING);
        }
        self.run(Some(self.clock.now() + span), |_| None::<()>);
    }

    /// Says goodbye. Another request would dial again.
    pub fn close(&mut self) {
        self.admin.iter_mut().for_each(|admin| admin.close(self.clock.now()));
        self.run(None, |admin| admin.is_done().then_some(()));
        self.admin = None;
    }

    /// Runs the connection until `outcome` gives something, or until that time.
    fn run<T>(
        &mut self,
        until: Option<Time>,
        mut outcome: impl FnMut(&mut Admin) -> Option<T>,
    ) -> Option<T> {
        let (admin, socket, clock) = (self.admin.as_mut()?, &mut self.socket, self.clock);
        let mut out = Vec::new();
        self.runtime.block_on(async {
            loop {
                let now = clock.now();
                socket.receive(now, |from, datagram| admin.handle_datagram(now, from, datagram));
                admin.handle_timeout(now);
                while let Some(to) = admin.poll_transmit(now, &mut out) {
                    socket.send(now, to, &out);
                }
                socket.flush(now);
                let found = outcome(admin);
                if found.is_some() || until.is_some_and(|until| now >= until) {
                    return found;
                }
                let deadline = earliest([admin.poll_timeout(), socket.poll_timeout(), until]);
                tokio::select! {
                    () = socket.readable() => {}
                    () = clock.sleep_until(deadline) => {}
                }
            }
        })
    }

    fn explain(&self, fault: Fault) -> Failure {
        let server = &self.address;
        match fault {
            Fault::Unavailable | Fault::Handshake(Refusal::Busy) => Failure::unavailable(format!(
                "Server unavailable at {server}; check that it is running and that UDP reaches it"
            )),
            Fault::Unconfirmed => Failure::unavailable(format!(
                "the server at {server} was lost before it answered; check whether the command took effect"
            )),
            Fault::NotHost => Failure::refused(format!(
                "{} is not the host's key for {server}; give --key the {ADMIN_KEY} that the server \
                 names when it starts (one that keeps no data needs --admin-key)",
                self.key_path.display()
            )),
            Fault::Full => Failure::refused("the server has too many connections; try again later"),
            Fault::TooOld => {
                Failure::refused("the server is too old for noughts-admin; upgrade it")
            }
            Fault::Handshake(Refusal::WrongKey(key)) => Failure::refused(format!(
                "the server's key is {key}, not the one given to --server-key"
            )),
            Fault::Handshake(Refusal::Version { .. }) => Failure::refused(
                "the server speaks another version of the protocol; upgrade the older program",
            ),
            Fault::Nonsense => nonsense(),
        }
    }
}
