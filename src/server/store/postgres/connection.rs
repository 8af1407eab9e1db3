//! One connection to PostgreSQL, for a thread that waits for each answer. It is made when it is first
//! needed, and again after any error.

use std::{cell::RefCell, collections::HashMap, future::poll_fn, time::Duration};

use tokio::{runtime::Runtime, sync::mpsc, time::timeout};
use tokio_postgres::{AsyncMessage, Client, Row, Statement, types::ToSql};

use super::{error::DatabaseError, url::DatabaseUrl};
use crate::time::secs;

const CONNECT_TIME: Duration = secs(3);

/// Whatever the database's defaults are, a commit must be on its disk before a player is shown it, and
/// must see what the last holder of the lock wrote. The timeouts end the sessions of a server that has
/// given up on them, or whose machine has gone.
const SETTINGS: &str = "
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET default_transaction_isolation = 'read committed';
    SET jit = off;
    SET lock_timeout = '3s';
    SET idle_in_transaction_session_timeout = '60s';
    SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = '10s'";

pub(super) type Result<T, E = DatabaseError> = std::result::Result<T, E>;

pub(super) struct Connection {
    url: DatabaseUrl,
    runtime: Runtime,
    session: RefCell<Option<Session>>,
}

pub(super) struct Session {
    pub client: Client,
    /// The payloads of `NOTIFY`, on a session that listens. It closes with the connection.
    pub notifications: mpsc::UnboundedReceiver<String>,
    statements: HashMap<&'static str, Statement>,
    socket: tokio::task::JoinHandle<()>,
}

impl Connection {
    pub(super) fn new(url: DatabaseUrl) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| DatabaseError::Other(error.to_string()))?;
        Ok(Self { url, runtime, session: RefCell::new(None) })
    }

    pub(super) fn url(&self) -> &DatabaseUrl {
        &self.url
    }

    /// After an error nothing is known of the session's state, so it is closed. That also rolls back
    /// any transaction that `work` had begun.
    pub(super) fn run<T>(
        &self,
        limit: Duration,
        work: impl AsyncFnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let kept = self.session.take().filter(|session| !session.client.is_closed());
        let result = self.runtime.block_on(async {
            let mut session = match kept {
                Some(session) => session,
                None => Session::open(&self.url).await?,
            };
            let value =
                timeout(limit, work(&mut session)).await.map_err(|_| DatabaseError::Timeout)??;
            self.session.replace(Some(session));
            Ok(value)
        });
        if result.is_err() {
            // The socket of a task that has been aborted closes only when the runtime next runs.
            self.runtime.block_on(tokio::task::yield_now());
        }
        result
    }
}

impl Session {
    async fn open(url: &DatabaseUrl) -> Result<Self> {
        let unanswered =
            |_| DatabaseError::Unreachable { place: url.place(), why: "no answer".into() };
        timeout(CONNECT_TIME, Self::connect(url)).await.map_err(unanswered)?
    }

    async fn connect(url: &DatabaseUrl) -> Result<Self> {
        let connected = url.config.connect(url.tls.clone()).await;
        let (client, mut socket) =
            connected.map_err(|error| DatabaseError::of_connecting(url.place(), &error))?;
        let (notify, notifications) = mpsc::unbounded_channel();
        let socket = tokio::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
                if let AsyncMessage::Notification(notification) = message {
                    let _ = notify.send(notification.payload().to_owned());
                }
            }
        });
        let session = Self { client, notifications, statements: HashMap::new(), socket };
        session.client.batch_execute(SETTINGS).await?;
        Ok(session)
    }

    /// Each statement is prepared once.
    pub(super) async fn prepare(&mut self, sql: &'static str) -> Result<Statement> {
        if let Some(statement) = self.statements.get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.client.prepare(sql).await?;
        self.statements.insert(sql, statement.clone());
        Ok(statement)
    }

    pub(super) async fn query(
        &mut self,
        sql: &'static str,
        values: &[&(dyn ToSql + Sync)],
    ) -> Result<Vec<Row>> {
        let statement = self.prepare(sql).await?;
        Ok(self.client.query(&statement, values).await?)
    }

    pub(super) async fn query_one(
        &mut self,
        sql: &'static str,
        values: &[&(dyn ToSql + Sync)],
    ) -> Result<Row> {
        let statement = self.prepare(sql).await?;
        Ok(self.client.query_one(&statement, values).await?)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.socket.abort();
    }
}
