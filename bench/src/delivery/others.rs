//! The peers that run on a tick. Each also sends a new message at once, without waiting for one.

use std::{
    cell::{Cell, RefCell},
    convert::Infallible,
    io,
    rc::Rc,
    time::Duration,
};

use noughts::time::{Time, ms};
use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};
use rusty_enet as enet;

use super::{End, MESSAGE};

fn next_tick(now: Time, tick: Duration) -> Time {
    now + (tick - Duration::from_micros(now.micros() % tick.as_micros() as u64))
}

#[derive(Clone, Default)]
struct Outgoing(Rc<RefCell<Vec<Vec<u8>>>>);

impl io::Write for Outgoing {
    fn write(&mut self, datagram: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().push(datagram.into());
        Ok(datagram.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Kcp(kcp::Kcp<Outgoing>, Outgoing, Time);

/// Its fastest documented setting.
pub(super) fn kcp(_: u64) -> [Box<dyn End>; 2] {
    [(); 2].map(|()| {
        let outgoing = Outgoing::default();
        let mut kcp = kcp::Kcp::new(1, outgoing.clone());
        kcp.set_nodelay(true, 10, 2, true);
        Box::new(Kcp(kcp, outgoing, Time::ZERO)) as _
    })
}

impl Kcp {
    fn set_time(&mut self, now: Time) {
        self.2 = now;
        self.0.update((now.micros() / 1000) as u32).expect("the output never fails");
    }
}

impl End for Kcp {
    fn is_connected(&self) -> bool {
        true
    }

    fn send(&mut self, _: Time) {
        self.0.send(&MESSAGE).expect("it is small");
    }

    fn receive(&mut self, now: Time, datagram: &mut [u8]) {
        self.set_time(now);
        self.0.input(datagram).expect("nothing is damaged");
    }

    fn poll(&mut self, now: Time, transmit: &mut dyn FnMut(&[u8])) -> bool {
        self.set_time(now);
        self.0.flush().expect("the output never fails");
        self.1.0.borrow_mut().drain(..).for_each(|datagram| transmit(&datagram));
        self.0.recv(&mut [0; 32]).is_ok()
    }

    fn deadline(&mut self) -> Option<Time> {
        (self.0.wait_snd() > 0).then(|| next_tick(self.2, ms(10)))
    }
}

struct Enet {
    host: enet::Host<enet::ReadWrite<(), Infallible>>,
    now: Rc<Cell<Time>>,
    connected: bool,
}

pub(super) fn enet(seed: u64) -> [Box<dyn End>; 2] {
    [true, false].map(|dials| {
        let now = Rc::new(Cell::new(Time::ZERO));
        let clock = now.clone();
        let settings = enet::HostSettings {
            peer_limit: 1,
            channel_limit: 1,
            time: Box::new(move || clock.get() - Time::ZERO + ms(1000)),
            seed: Some(seed as u32),
            ..Default::default()
        };
        let mut host = enet::Host::new(enet::ReadWrite::new(), settings).expect("they are valid");
        if dials {
            host.connect((), 1, 0).expect("there is a free peer");
        }
        Box::new(Enet { host, now, connected: false }) as _
    })
}

impl End for Enet {
    fn is_connected(&self) -> bool {
        self.connected
    }

    fn send(&mut self, _: Time) {
        self.host.broadcast(0, &enet::Packet::reliable(&MESSAGE[..]));
    }

    fn receive(&mut self, _: Time, datagram: &mut [u8]) {
        self.host.socket_mut().write((), datagram.into());
    }

    fn poll(&mut self, now: Time, transmit: &mut dyn FnMut(&[u8])) -> bool {
        self.now.set(now);
        let mut arrived = false;
        while let Ok(Some(event)) = self.host.service() {
            arrived |= matches!(event, enet::Event::Receive { .. });
            if let enet::Event::Connect { peer, .. } = event {
                // With its own timeouts it drops every connection at 30 % loss before it is warm.
                peer.set_timeout(1024, 120_000, 120_000);
                self.connected = true;
            }
        }
        while let Some(((), datagram)) = self.host.socket_mut().read() {
            transmit(&datagram);
        }
        arrived
    }

    fn deadline(&mut self) -> Option<Time> {
        Some(next_tick(self.now.get(), ms(10)))
    }
}

struct Renet {
    client: RenetClient,
    now: Time,
    send_at: Time,
}

pub(super) fn renet(resend_time: Duration) -> [Box<dyn End>; 2] {
    [(); 2].map(|()| {
        let send_type = SendType::ReliableOrdered { resend_time };
        let channels =
            vec![ChannelConfig { channel_id: 0, max_memory_usage_bytes: 1 << 20, send_type }];
        let mut client = RenetClient::new(ConnectionConfig {
            server_channels_config: channels.clone(),
            client_channels_config: channels,
            ..Default::default()
        });
        client.set_connected();
        Box::new(Renet { client, now: Time::ZERO, send_at: Time::ZERO }) as _
    })
}

impl End for Renet {
    fn is_connected(&self) -> bool {
        true
    }

    fn send(&mut self, now: Time) {
        self.client.send_message(0, &MESSAGE[..]);
        self.send_at = now;
    }

    fn receive(&mut self, _: Time, datagram: &mut [u8]) {
        self.client.process_packet(datagram);
    }

    fn poll(&mut self, now: Time, transmit: &mut dyn FnMut(&[u8])) -> bool {
        if now >= self.send_at {
            self.client.update(now - std::mem::replace(&mut self.now, now));
            self.client.get_packets_to_send().iter().for_each(|datagram| transmit(datagram));
            self.send_at = next_tick(now, ms(16));
        }
        self.client.receive_message(0).is_some()
    }

    fn deadline(&mut self) -> Option<Time> {
        Some(self.send_at)
    }
}
