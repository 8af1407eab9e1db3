//! Tabs that play through a real server's gateway. Each speaks to it as the playing page does.

use std::{
    cell::{Cell, RefCell},
    fs,
    net::SocketAddr,
    rc::Rc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use futures_util::{SinkExt, StreamExt};
use noughts::time::{ms, secs};
use serde_json::{Value, json};
use tokio::{
    net::TcpStream,
    task::{JoinSet, LocalSet},
    time::{sleep, sleep_until},
};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{Message, client::IntoClientRequest, protocol::WebSocketConfig},
};

use super::rig::{LOOPBACK, server_program, start_server};
use crate::probe;

/// The mean time between the moves at one table.
const PACE: Duration = secs(2);
const JOIN_INTERVAL: Duration = ms(5);
const WARM_UP: Duration = secs(10);

#[derive(Default)]
struct Tally {
    /// From sending a move until the opponent's socket has given the frame with it.
    latencies: Vec<Duration>,
    pauses: usize,
    bytes: usize,
}

/// When the move that is on its way was sent, and by which tab.
type MoveInFlight = Rc<Cell<Option<(Instant, u32)>>>;

pub fn run(tabs: u32, seconds: u64) -> Result<()> {
    ensure!(tabs >= 2 && tabs.is_multiple_of(2), "tabs play in pairs");
    let folder = tempfile::tempdir()?;
    let flags = ["--web", "0", "--max-per-address", "100000"];
    let (server, _) = start_server(&server_program()?, folder.path(), LOOPBACK, &flags)?;
    let announced = |_| {
        std::thread::sleep(ms(5));
        let log = fs::read_to_string(folder.path().join("log")).ok()?;
        log.split_once("web on http://")?.1.split_once('\n')?.0.parse().ok()
    };
    let address = (0..4000).find_map(announced).context("the gateway did not start")?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    LocalSet::new().block_on(&runtime, measure(server.0.id(), address, tabs, secs(seconds)))
}

async fn measure(server: u32, address: SocketAddr, tabs: u32, span: Duration) -> Result<()> {
    let memory_before = probe::memory(server)?;
    let (tally, mut tasks) = (Rc::new(RefCell::new(Tally::default())), JoinSet::new());
    for pair in 0..tabs / 2 {
        let in_flight = MoveInFlight::default();
        for number in [2 * pair, 2 * pair + 1] {
            let socket = open(address, number).await?;
            tasks.spawn_local(play(socket, number, in_flight.clone(), tally.clone()));
            sleep(JOIN_INTERVAL).await;
        }
    }
    sleep(WARM_UP).await;
    tally.take();
    let (start, time_before) = (Instant::now(), probe::processor_time(server)?);
    sleep(span).await;
    let (time, elapsed) = (probe::processor_time(server)? - time_before, start.elapsed());
    if let Some(ended) = tasks.try_join_next() {
        return ended?.context("a tab has dropped out");
    }
    let Tally { mut latencies, pauses, bytes } = tally.take();
    let per_second = |count: usize| count as f64 / elapsed.as_secs_f64();
    println!(
        "| Tabs | Moves a second | Core | Memory a tab | p99, move to opponent | False pauses | Sent to a tab |\n\
         | --- | --- | --- | --- | --- | --- | --- |\n\
         | {tabs} | {:.0} | {:.1} % | {:.0} KB | {:.1} ms | {pauses} | {:.1} KB/s |",
        per_second(latencies.len()),
        100.0 * time.div_duration_f64(elapsed),
        (probe::memory(server)? - memory_before) / f64::from(tabs) / 1e3,
        probe::percentile(&mut latencies, 0.99),
        per_second(bytes) / f64::from(tabs) / 1e3,
    );
    Ok(())
}

/// Each pair has a room, so that the two know whom they play.
async fn open(address: SocketAddr, number: u32) -> Result<WebSocketStream<TcpStream>> {
    let query = format!("name=tab-{number}&room=room-{}&page=1&arrival=link", number / 2);
    let mut request = format!("ws://{address}/socket/play?{query}").into_client_request()?;
    request.headers_mut().insert("origin", format!("http://{address}").parse()?);
    let key = format!("{number:016x}").repeat(4);
    request.headers_mut().insert("cookie", format!("noughts_key={key}").parse()?);
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let config = WebSocketConfig::default().read_buffer_size(4096);
    Ok(client_async_with_config(request, stream, Some(config)).await?.0)
}

/// Plays at random, and takes every rematch. It returns only with an error.
async fn play(
    mut socket: WebSocketStream<TcpStream>,
    number: u32,
    in_flight: MoveInFlight,
    tally: Rc<RefCell<Tally>>,
) -> Result<()> {
    let (mut cells, mut move_at, mut was_paused) = (String::new(), None, false);
    loop {
        let thought = sleep_until(move_at.unwrap_or_else(tokio::time::Instant::now));
        let message = tokio::select! {
            message = socket.next() => message.context("its socket has closed")??,
            () = thought, if move_at.is_some() => {
                move_at = None;
                let free: Vec<_> = cells.match_indices('.').map(|(index, _)| index).collect();
                let cell = free[rand::random_range(0..free.len())];
                let command = json!({ "do": "place", "row": cell / 3, "col": cell % 3 });
                in_flight.set(Some((Instant::now(), number)));
                socket.send(Message::text(command.to_string())).await?;
                continue;
            }
        };
        let Message::Text(text) = message else { continue };
        let frame: Value = serde_json::from_str(&text)?;
        if let Some(ending) = frame.get("end") {
            bail!("it was told {ending}");
        }
        tally.borrow_mut().bytes += text.len();
        let view = &frame["view"];
        let Some(new_cells) = view["board"]["cells"].as_str() else { continue };
        let has_moved = new_cells.matches('.').count() < cells.matches('.').count();
        if let Some((sent_at, _)) = in_flight.get().filter(|&(_, by)| has_moved && by != number) {
            tally.borrow_mut().latencies.push(sent_at.elapsed());
            in_flight.set(None);
        }
        cells = new_cells.into();
        let is_paused = view["header"]["detail"].as_str().is_some_and(|it| it.contains("paused"));
        tally.borrow_mut().pauses += usize::from(is_paused && !was_paused);
        was_paused = is_paused;
        let think = || tokio::time::Instant::now() + PACE.mul_f64(rand::random_range(0.5..1.5));
        move_at = view["toPlace"].is_string().then(|| move_at.unwrap_or_else(think));
        let mut buttons = view["dialog"]["buttons"].as_array().into_iter().flatten();
        if buttons.any(|button| button["action"] == "Rematch" && button["enabled"] == true) {
            socket.send(Message::text(r#"{"do":"press","action":"Rematch"}"#)).await?;
        }
    }
}
