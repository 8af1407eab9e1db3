//! Bare relays on one thread: connections are paired as they come, and each move goes on to both.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    net::SocketAddr,
    path::Path,
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use bytes::Bytes;
use clap::ValueEnum;
use futures_util::{SinkExt, StreamExt};
use noughts::time::{ms, secs};
use tokio::{
    net::{TcpListener, TcpStream},
    time::sleep,
};
use tokio_rustls::{TlsAcceptor, TlsConnector, TlsStream, rustls};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{Message, protocol::WebSocketConfig},
};

use super::rig::Process;
use crate::{certificate, delivery::MESSAGE, probe};

pub const CONNECTIONS: u32 = 5000;
pub const PACE: Duration = ms(500);
pub const SPAN: Duration = secs(20);

#[derive(Clone, Copy, ValueEnum)]
pub enum Kind {
    Quinn,
    WebSocket,
}

enum Pipe {
    Quinn(quinn::SendStream, quinn::RecvStream),
    WebSocket(Box<WebSocketStream<TlsStream<TcpStream>>>),
}

impl Pipe {
    async fn send(&mut self, bytes: Bytes) -> Result<()> {
        match self {
            Self::Quinn(stream, _) => Ok(stream.write_chunk(bytes).await?),
            Self::WebSocket(socket) => Ok(socket.send(Message::Binary(bytes)).await?),
        }
    }

    async fn receive(&mut self) -> Result<Bytes> {
        match self {
            Self::Quinn(_, stream) => {
                Ok(stream.read_chunk(MESSAGE.len(), true).await?.context("closed")?.bytes)
            }
            Self::WebSocket(socket) => Ok(socket.next().await.context("closed")??.into_data()),
        }
    }
}

#[expect(deprecated, reason = "ring is what Noughts seals with, which keeps the comparison fair")]
fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}

fn small_buffers() -> Option<WebSocketConfig> {
    Some(WebSocketConfig::default().read_buffer_size(512).write_buffer_size(512))
}

/// Writes its certificate to `path`, then prints its address.
#[tokio::main(flavor = "current_thread")]
pub async fn serve(kind: Kind, path: &Path) -> Result<()> {
    let (certificate, key) = certificate::generate();
    fs::write(path, &certificate)?;
    let here = SocketAddr::from(([127, 0, 0, 1], 0));
    if let Kind::Quinn = kind {
        let endpoint = quinn::Endpoint::server(
            quinn::ServerConfig::with_single_cert(vec![certificate], key)?,
            here,
        )?;
        println!("{}", endpoint.local_addr()?);
        return pair_up(async || {
            let (sender, receiver) =
                endpoint.accept().await.context("closed")?.await?.accept_bi().await?;
            Ok(Pipe::Quinn(sender, receiver))
        })
        .await;
    }
    let config = rustls::ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key)?;
    let (listener, tls) = (TcpListener::bind(here).await?, TlsAcceptor::from(Arc::new(config)));
    println!("{}", listener.local_addr()?);
    pair_up(async || {
        let (stream, _) = listener.accept().await?;
        stream.set_nodelay(true)?;
        let stream = tls.accept(stream).await?.into();
        Ok(Pipe::WebSocket(
            tokio_tungstenite::accept_async_with_config(stream, small_buffers()).await?.into(),
        ))
    })
    .await
}

async fn pair_up(accept: impl AsyncFn() -> Result<Pipe>) -> Result<()> {
    let greeted = async || {
        let mut pipe = accept().await?;
        pipe.receive().await.map(|_| pipe)
    };
    loop {
        tokio::spawn(relay(greeted().await?, greeted().await?));
    }
}

async fn relay(mut first: Pipe, mut second: Pipe) -> Result<()> {
    loop {
        let bytes = tokio::select! { bytes = first.receive() => bytes?, bytes = second.receive() => bytes? };
        first.send(bytes.clone()).await?;
        second.send(bytes).await?;
    }
}

/// The relay's share of a core, and the moves a second that it carried.
#[tokio::main(flavor = "current_thread")]
pub async fn measure(kind: Kind) -> Result<(f64, f64)> {
    let file = tempfile::NamedTempFile::new()?;
    let name = kind.to_possible_value().context("it has a name")?;
    let mut command = Command::new(env::current_exe()?);
    let mut server = Process(
        command.args(["relay", name.get_name()]).arg(file.path()).stdout(Stdio::piped()).spawn()?,
    );
    let line = BufReader::new(server.0.stdout.take().context("no pipe")?).lines().next();
    let address: SocketAddr = line.context("the relay did not start")??.parse()?;
    let roots = certificate::trusting(fs::read(file.path())?.into());
    let mut endpoint = quinn::Endpoint::client(([127, 0, 0, 1], 0).into())?;
    let (mut quic, mut transport) = (
        quinn::ClientConfig::with_root_certificates(roots.clone())?,
        quinn::TransportConfig::default(),
    );
    transport.keep_alive_interval(Some(secs(1)));
    quic.transport_config(Arc::new(transport));
    endpoint.set_default_client_config(quic);
    let tls = TlsConnector::from(Arc::new(
        rustls::ClientConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots)
            .with_no_client_auth(),
    ));
    let connect = async || {
        let mut pipe = if let Kind::Quinn = kind {
            let (sender, receiver) =
                endpoint.connect(address, certificate::HOST)?.await?.open_bi().await?;
            Pipe::Quinn(sender, receiver)
        } else {
            let stream = TcpStream::connect(address).await?;
            stream.set_nodelay(true)?;
            let stream = tls.connect(certificate::HOST.try_into()?, stream).await?.into();
            let (socket, _) = tokio_tungstenite::client_async_with_config(
                "wss://localhost/",
                stream,
                small_buffers(),
            )
            .await?;
            Pipe::WebSocket(socket.into())
        };
        pipe.send(Bytes::from_static(&MESSAGE)).await.map(|()| pipe)
    };
    let moves = Arc::new(AtomicU64::new(0));
    for _ in 0..CONNECTIONS / 2 {
        tokio::spawn(play([connect().await?, connect().await?], moves.clone()));
    }
    sleep(secs(8)).await;
    let (start, before, moves_before) =
        (Instant::now(), probe::processor_time(server.0.id())?, moves.load(Relaxed));
    sleep(SPAN).await;
    let share = (probe::processor_time(server.0.id())? - before).div_duration_f64(start.elapsed());
    Ok((share, (moves.load(Relaxed) - moves_before) as f64 / start.elapsed().as_secs_f64()))
}

async fn play(mut pipes: [Pipe; 2], moves: Arc<AtomicU64>) -> Result<()> {
    loop {
        sleep(PACE.mul_f64(0.5 + rand::random::<f64>())).await;
        pipes[0].send(Bytes::from_static(&MESSAGE)).await?;
        pipes[0].receive().await?;
        pipes[1].receive().await?;
        moves.fetch_add(1, Relaxed);
        pipes.swap(0, 1);
    }
}
