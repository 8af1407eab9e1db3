-- Version 1 of the schema. `commit.sql` has the functions that write to it.
CREATE SCHEMA IF NOT EXISTS noughts;

-- One row.
CREATE TABLE noughts.cluster (
    only_row         boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version          integer NOT NULL,
    server_key       bytea NOT NULL CHECK (length(server_key) = 32),
    -- The host's bans, mutes and new names, whether there is chat, and the season.
    rulings          jsonb,
    revision         bigint NOT NULL DEFAULT 0,
    -- The highest next serial of any server that has gone. The others have theirs in `servers`.
    next_game_serial bigint NOT NULL DEFAULT 0
);

-- A row for each time that a server has joined, until another has adopted and settled it.
CREATE TABLE noughts.servers (
    epoch            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    address          text NOT NULL,
    standing         text NOT NULL CHECK (standing IN ('joining', 'serving', 'resigned')),
    lease_ends_at    timestamptz NOT NULL,
    heir             bigint,
    players          integer NOT NULL DEFAULT 0,
    feed_cursor      bigint NOT NULL,
    last_commit      bigint NOT NULL DEFAULT 0,
    first_live_chunk bigint NOT NULL DEFAULT 0,
    next_game_serial bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 20);

CREATE TABLE noughts.claims (
    claim  text COLLATE "C" PRIMARY KEY,
    server bigint NOT NULL
);

-- Results and rulings for all, where `recipient` is 0, and letters for one server. Positions are drawn
-- under the cluster's lock and are not cached, so they are in the order of their commits.
CREATE SEQUENCE noughts.feed_position CACHE 1;
CREATE TABLE noughts.feed (
    recipient bigint NOT NULL,
    position  bigint NOT NULL DEFAULT nextval('noughts.feed_position'),
    sender    bigint NOT NULL,
    bytes     bytea NOT NULL,
    PRIMARY KEY (recipient, position)
);

CREATE TABLE noughts.journal (
    server   bigint NOT NULL,
    number   bigint NOT NULL,
    game     bigint NOT NULL,
    start    bigint NOT NULL,
    bytes    bytea NOT NULL,
    checksum bigint NOT NULL,
    PRIMARY KEY (server, number)
);

CREATE TABLE noughts.rooms (
    server  bigint NOT NULL,
    code    text COLLATE "C" NOT NULL,
    size    integer NOT NULL,
    players integer NOT NULL,
    win     text NOT NULL,
    PRIMARY KEY (server, code)
);

CREATE TABLE noughts.tournaments (
    tournament bigint NOT NULL,
    number     bigint NOT NULL,
    server     bigint NOT NULL,
    bytes      bytea NOT NULL,
    checksum   bigint NOT NULL,
    PRIMARY KEY (tournament, number)
);

-- `id` is the order in which names came, which breaks ties on the ladder.
CREATE TABLE noughts.players (
    id     bigint GENERATED ALWAYS AS IDENTITY,
    folded text COLLATE "C" PRIMARY KEY,
    name   text NOT NULL CHECK (octet_length(name) <= 128),
    owner  bytea CHECK (length(owner) = 32),
    points integer NOT NULL DEFAULT 0 CHECK (points BETWEEN 0 AND 10000000),
    wins   bigint NOT NULL DEFAULT 0,
    draws  bigint NOT NULL DEFAULT 0,
    losses bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 80);

CREATE TABLE noughts.seasons (
    season   bigint NOT NULL,
    position bigint NOT NULL,
    folded   text COLLATE "C" NOT NULL,
    name     text NOT NULL,
    points   integer NOT NULL,
    wins     bigint NOT NULL,
    draws    bigint NOT NULL,
    losses   bigint NOT NULL,
    PRIMARY KEY (season, position)
);
CREATE INDEX ON noughts.seasons (folded);

-- `number` counts games as they end, `ended_at` is in seconds since 1970, and marks count from 1.
CREATE TABLE noughts.games (
    number   bigint PRIMARY KEY,
    id       bigint NOT NULL UNIQUE,
    ended_at bigint NOT NULL,
    size     integer NOT NULL,
    players  integer NOT NULL,
    win      text NOT NULL,
    room     text,
    winner   integer,
    reason   text,
    moves    bytea NOT NULL
);

-- `game` is a game's number, and `change` is what it did to that player's points.
CREATE TABLE noughts.seats (
    game   bigint NOT NULL,
    mark   integer NOT NULL,
    folded text COLLATE "C" NOT NULL,
    name   text NOT NULL CHECK (octet_length(name) <= 128),
    score  text,
    change integer NOT NULL,
    PRIMARY KEY (game, mark)
);
CREATE INDEX ON noughts.seats (folded, game);
