//! The addresses that a client dials: those that its user gave, and those of the other servers of a
//! cluster, which a server has told it of.

use std::net::SocketAddr;

use super::PublicKey;

pub(super) struct Targets {
    /// All the addresses of the name that the user gave.
    given: Vec<SocketAddr>,
    /// The cluster's other servers. Some may also be among those given.
    learnt: Vec<SocketAddr>,
    /// While this is not empty, only these are dialled.
    redirect: Vec<SocketAddr>,
    /// The key of the last server that was accepted. All servers of a cluster have the same.
    known_key: Option<PublicKey>,
}

impl Targets {
    pub(super) fn new(given: Vec<SocketAddr>) -> Self {
        Self { given, learnt: Vec::new(), redirect: Vec::new(), known_key: None }
    }

    /// Where a handshake's first packet goes.
    pub(super) fn iter(&self) -> impl Iterator<Item = SocketAddr> {
        let not_given = self.learnt.iter().filter(|&&to| !self.is_given(to));
        let usual = self.given.iter().chain(not_given).filter(|_| self.redirect.is_empty());
        self.redirect.iter().chain(usual).copied()
    }

    pub(super) fn is_given(&self, address: SocketAddr) -> bool {
        self.given.contains(&address)
    }

    pub(super) fn knows_other_servers(&self) -> bool {
        !self.learnt.is_empty()
    }

    /// Whether this host might reach the one server by another address after changing networks.
    pub(super) fn has_several_routes(&self) -> bool {
        self.given.iter().filter(|to| !to.ip().is_loopback()).count() > 1
    }

    /// `told_by` is the address of the server that says so.
    pub(super) fn learn(&mut self, told_by: SocketAddr, addresses: &[SocketAddr]) {
        self.learnt = credible(told_by, addresses).filter(|&to| to != told_by).collect();
    }

    /// Returns whether there is anywhere new to dial.
    pub(super) fn begin_redirect(&mut self, told_by: SocketAddr, addresses: &[SocketAddr]) -> bool {
        let redirect: Vec<_> = credible(told_by, addresses).filter(|&to| to != told_by).collect();
        let is_new = !redirect.is_empty() && redirect != self.redirect;
        if is_new {
            self.redirect = redirect;
        }
        is_new
    }

    pub(super) fn is_redirected(&self) -> bool {
        !self.redirect.is_empty()
    }

    pub(super) fn end_redirect(&mut self) {
        self.redirect.clear();
    }

    /// Whether the server that answers at `address` with `key` is one to talk to. An address that a
    /// server named may since have passed to a stranger, and is then forgotten.
    pub(super) fn accept(&mut self, address: SocketAddr, key: PublicKey) -> bool {
        let is_expected = self.known_key == Some(key);
        if !is_expected && (self.is_redirected() || !self.is_given(address)) {
            self.learnt.retain(|&other| other != address);
            return false;
        }
        if !is_expected {
            self.known_key = Some(key);
            self.learnt.clear();
        }
        true
    }
}

/// A server elsewhere has no business sending a client to the client's own machine, or to a group.
fn credible(told_by: SocketAddr, addresses: &[SocketAddr]) -> impl Iterator<Item = SocketAddr> {
    addresses.iter().copied().filter(move |to| {
        let ip = to.ip().to_canonical();
        let is_one_host = !ip.is_unspecified() && !ip.is_multicast() && to.port() != 0;
        is_one_host && (!ip.is_loopback() || told_by.ip().is_loopback())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses<const N: usize>(texts: [&str; N]) -> [SocketAddr; N] {
        texts.map(|text| text.parse().unwrap())
    }

    #[test]
    fn a_remote_server_cannot_name_this_machine_or_a_group() {
        let [server, other] = addresses(["192.0.2.1:1", "192.0.2.2:1"]);
        let odd = addresses(["127.0.0.1:9", "[::ffff:127.0.0.1]:9", "0.0.0.0:9", "224.0.0.1:9"]);
        let mut targets = Targets::new(vec![server]);
        targets.learn(server, &[&odd[..], &[server, other]].concat());
        assert_eq!(targets.iter().collect::<Vec<_>>(), [server, other]);
        assert!(!targets.begin_redirect(server, &odd));
    }

    #[test]
    fn servers_that_the_user_gave_count_as_others_and_are_dialled_once() {
        let servers = addresses(["192.0.2.1:1", "192.0.2.2:1"]);
        let mut targets = Targets::new(servers.to_vec());
        targets.learn(servers[0], &servers[..1]);
        assert!(!targets.knows_other_servers());
        targets.learn(servers[0], &servers);
        assert!(targets.knows_other_servers());
        assert_eq!(targets.iter().collect::<Vec<_>>(), servers);
    }

    #[test]
    fn a_learnt_address_that_answers_with_another_key_is_forgotten() {
        let [server, other] = addresses(["192.0.2.1:1", "192.0.2.2:1"]);
        let mut targets = Targets::new(vec![server]);
        assert!(targets.accept(server, PublicKey([1; 32])));
        targets.learn(server, &[other]);
        assert!(targets.accept(other, PublicKey([1; 32])));
        assert!(!targets.accept(other, PublicKey([2; 32])));
        assert_eq!(targets.iter().collect::<Vec<_>>(), [server]);
    }
}
