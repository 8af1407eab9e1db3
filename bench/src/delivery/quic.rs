//! quinn-proto, tuned: acks at once, a first guess of 100 ms for the round trip, one stream each way.

use std::{
    sync::{Arc, LazyLock},
    time::Instant,
};

use noughts::time::{Time, ms};
use quinn_proto::*;

use super::{End, MESSAGE};
use crate::{certificate, crowd::SERVER};

static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
static CONFIGS: LazyLock<(ClientConfig, Arc<ServerConfig>)> = LazyLock::new(|| {
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(0u32.into()).max_ack_delay(Some(ms(1)));
    let mut transport = TransportConfig::default();
    transport.initial_rtt(ms(100)).ack_frequency_config(Some(acks)).mtu_discovery_config(None);
    let (transport, (certificate, key)) = (Arc::new(transport), certificate::generate());
    let mut server =
        ServerConfig::with_single_cert(vec![certificate.clone()], key).expect("it is valid");
    let mut client = ClientConfig::with_root_certificates(certificate::trusting(certificate))
        .expect("it is valid");
    server.transport_config(transport.clone());
    client.transport_config(transport);
    (client, Arc::new(server))
});

fn instant(now: Time) -> Instant {
    *ORIGIN + (now - Time::ZERO)
}

struct Quic {
    endpoint: Endpoint,
    connection: Option<(ConnectionHandle, Connection)>,
    outgoing: Option<StreamId>,
    incoming: Option<StreamId>,
}

pub(super) fn connect(seed: u64) -> [Box<dyn End>; 2] {
    [None, Some(CONFIGS.1.clone())].map(|server| {
        let mut rng_seed = [u8::from(server.is_some()); 32];
        rng_seed[..8].copy_from_slice(&seed.to_le_bytes());
        let dials = server.is_none();
        let mut endpoint = Endpoint::new(Arc::default(), server, false, Some(rng_seed));
        let dial = || {
            endpoint
                .connect(*ORIGIN, CONFIGS.0.clone(), SERVER, certificate::HOST)
                .expect("it is valid")
        };
        let connection = dials.then(dial);
        Box::new(Quic { endpoint, connection, outgoing: None, incoming: None }) as _
    })
}

impl End for Quic {
    fn is_connected(&self) -> bool {
        self.outgoing.is_some()
    }

    fn send(&mut self, _: Time) {
        if let (Some((_, connection)), Some(stream)) = (&mut self.connection, self.outgoing) {
            // If the connection has died, the message never arrives, and that is counted.
            let _ = connection.send_stream(stream).write(&MESSAGE);
        }
    }

    fn receive(&mut self, now: Time, datagram: &mut [u8]) {
        let (now, mut reply) = (instant(now), Vec::new());
        match (
            self.endpoint.handle(now, SERVER, None, None, (&*datagram).into(), &mut reply),
            &mut self.connection,
        ) {
            (Some(DatagramEvent::ConnectionEvent(_, event)), Some((_, connection))) => {
                connection.handle_event(event)
            }
            (Some(DatagramEvent::NewConnection(incoming)), None) => {
                self.connection = self.endpoint.accept(incoming, now, &mut reply, None).ok();
            }
            (Some(DatagramEvent::NewConnection(incoming)), Some(_)) => {
                self.endpoint.ignore(incoming)
            }
            _ => {}
        }
    }

    fn poll(&mut self, now: Time, transmit: &mut dyn FnMut(&[u8])) -> bool {
        let Some((handle, connection)) = &mut self.connection else { return false };
        let (now, mut out, mut arrived) = (instant(now), Vec::new(), false);
        connection.handle_timeout(now);
        while let Some(event) = connection.poll_endpoint_events() {
            self.endpoint
                .handle_event(*handle, event)
                .into_iter()
                .for_each(|reply| connection.handle_event(reply));
        }
        while let Some(event) = connection.poll() {
            if matches!(event, Event::Connected) {
                self.outgoing = connection.streams().open(Dir::Uni);
            }
        }
        self.incoming = self.incoming.or_else(|| connection.streams().accept(Dir::Uni));
        if let Some(stream) = self.incoming
            && let Ok(mut chunks) = connection.recv_stream(stream).read(true)
        {
            arrived = matches!(chunks.next(MESSAGE.len()), Ok(Some(_)));
            let _ = chunks.finalize();
        }
        while connection.poll_transmit(now, 1, &mut out).is_some() {
            transmit(&out);
            out.clear();
        }
        arrived
    }

    fn deadline(&mut self) -> Option<Time> {
        Some(Time::ZERO + (self.connection.as_mut()?.1.poll_timeout()? - *ORIGIN))
    }
}
