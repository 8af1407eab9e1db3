-- A commit is one call of `noughts.commit`, with one JSON document that `document.rs` makes. So it is
-- one statement, and no lock is ever held while PostgreSQL waits for a server that may have stopped.
--
-- It needs READ COMMITTED, in which each query of a volatile function takes a new snapshot, and so
-- sees all that the last holder of the lock wrote.

-- Held until the transaction ends, by whatever touches what the servers share.
CREATE FUNCTION noughts.lock() RETURNS void LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(1313821779); -- "NOTS"
$$;

CREATE FUNCTION noughts.join(own_address text, lease_ms integer, OUT epoch bigint, OUT feed_cursor bigint)
LANGUAGE sql AS $$
    SELECT noughts.lock();
    INSERT INTO noughts.servers (address, standing, lease_ends_at, feed_cursor)
    SELECT own_address, 'joining', clock_timestamp() + lease_ms * interval '1 ms',
           CASE WHEN is_called THEN last_value ELSE 0 END
    FROM noughts.feed_position
    RETURNING epoch, feed_cursor;
$$;

CREATE FUNCTION noughts.settle(me bigint, estate bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    serial bigint;
BEGIN
    DELETE FROM noughts.servers WHERE epoch = estate AND heir = me RETURNING next_game_serial INTO serial;
    IF FOUND THEN
        UPDATE noughts.cluster SET next_game_serial = greatest(next_game_serial, serial);
        UPDATE noughts.tournaments SET server = me WHERE server = estate;
        DELETE FROM noughts.journal WHERE server = estate;
        DELETE FROM noughts.rooms WHERE server = estate;
        DELETE FROM noughts.claims WHERE server = estate;
        DELETE FROM noughts.feed WHERE recipient = estate;
    END IF;
END $$;

CREATE FUNCTION noughts.write_rulings(host jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    edit record;
BEGIN
    UPDATE noughts.cluster SET rulings = host->'rulings', revision = (host->>'revision')::bigint
    WHERE revision < (host->>'revision')::bigint;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    FOR edit IN SELECT * FROM jsonb_to_recordset(host->'edits') AS e (season bigint, old text, folded text, name text) LOOP
        IF edit.season IS NOT NULL THEN
            INSERT INTO noughts.seasons
            SELECT edit.season, row_number() OVER (ORDER BY id) - 1, folded, name, points, wins, draws, losses
            FROM noughts.players;
            UPDATE noughts.players SET points = 0, wins = 0, draws = 0, losses = 0 WHERE points + wins + draws + losses > 0;
        ELSE
            DELETE FROM noughts.players WHERE folded = edit.folded AND folded <> edit.old;
            UPDATE noughts.players SET folded = edit.folded, name = edit.name WHERE folded = edit.old;
            UPDATE noughts.seats SET folded = edit.folded, name = edit.name WHERE folded = edit.old;
            UPDATE noughts.seasons SET folded = edit.folded, name = edit.name WHERE folded = edit.old;
        END IF;
    END LOOP;
END $$;

-- Whole rows, as an import has them.
CREATE FUNCTION noughts.write_players(doc jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM noughts.players WHERE folded = ANY (ARRAY(SELECT jsonb_array_elements_text(doc->'removed')));
    INSERT INTO noughts.players (folded, name, owner, points, wins, draws, losses)
    SELECT folded, name, decode(owner, 'hex'), points, wins, draws, losses
    FROM jsonb_to_recordset(doc->'rows')
        AS r (folded text, name text, owner text, points integer, wins bigint, draws bigint, losses bigint)
    ON CONFLICT (folded) DO UPDATE SET name = excluded.name, owner = excluded.owner, points = excluded.points,
        wins = excluded.wins, draws = excluded.draws, losses = excluded.losses;
END $$;

-- As `Update::apply_to` does in each server's copy. Returns what it did to the points.
CREATE FUNCTION noughts.update_player(u jsonb) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    who text := u->>'folded';
    kind text := u->>'kind';
    before integer;
    after integer;
BEGIN
    SELECT points INTO before FROM noughts.players WHERE folded = who;
    IF NOT FOUND THEN
        INSERT INTO noughts.players (folded, name) VALUES (who, u->>'name') RETURNING points INTO before;
    END IF;
    UPDATE noughts.players SET
        name = CASE kind WHEN 'claim' THEN u->>'name' ELSE name END,
        owner = CASE WHEN kind IN ('claim', 'release') THEN decode(u->>'owner', 'hex') ELSE owner END,
        points = least(greatest(points + coalesce((u->>'points')::integer, 0), 0), 10000000),
        wins = wins + (kind = 'win')::integer,
        draws = draws + (kind = 'draw')::integer,
        losses = losses + (kind = 'loss')::integer
    WHERE folded = who RETURNING points INTO after;
    RETURN after - before;
END $$;

-- Deletes no more games than a commit can wait for, and returns whether there were any.
CREATE FUNCTION noughts.trim_archive(keep bigint) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    oldest bigint := (SELECT min(number) FROM noughts.games);
    last_to_go bigint := least((SELECT max(number) FROM noughts.games) - keep, oldest + 5000);
BEGIN
    DELETE FROM noughts.seats WHERE game BETWEEN oldest AND last_to_go;
    DELETE FROM noughts.games WHERE number BETWEEN oldest AND last_to_go;
    RETURN FOUND;
END $$;

-- The updates, and then the games. A seat names the update that says what it did to the points.
CREATE FUNCTION noughts.write_results(doc jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    changes integer[] := '{}';
    u jsonb;
BEGIN
    FOR u IN SELECT jsonb_array_elements(doc->'updates') LOOP
        changes := array_append(changes, noughts.update_player(u));
    END LOOP;
    IF NOT doc ? 'games' THEN
        RETURN;
    END IF;
    WITH ended AS (
        SELECT g.*, coalesce((SELECT max(number) FROM noughts.games), 0) + row_number() OVER () AS number
        FROM jsonb_to_recordset(doc->'games') AS g (id bigint, ended_at bigint, size integer, players integer,
            win text, room text, winner integer, reason text, moves text, seats jsonb)
    ), archived AS (
        INSERT INTO noughts.games
        SELECT number, id, coalesce(ended_at, floor(extract(epoch FROM now()))), size, players, win, room, winner,
               reason, decode(moves, 'hex')
        FROM ended ON CONFLICT (id) DO NOTHING RETURNING number
    )
    INSERT INTO noughts.seats
    SELECT number, s.mark, s.folded, s.name, s.score, coalesce(changes[s.update_number], s.change)
    FROM ended JOIN archived USING (number), jsonb_to_recordset(seats)
        AS s (mark integer, folded text, name text, score text, change integer, update_number integer)
    -- A host who has deleted games by hand may have left their seats behind.
    ON CONFLICT (game, mark) DO UPDATE SET folded = excluded.folded, name = excluded.name,
        score = excluded.score, change = excluded.change;
    IF doc ? 'keep_games' THEN
        PERFORM noughts.trim_archive((doc->>'keep_games')::bigint);
    END IF;
END $$;

-- What only this server writes, which therefore needs no lock.
CREATE FUNCTION noughts.write_own(me bigint, doc jsonb, first_live bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF doc ? 'chunks' THEN
        INSERT INTO noughts.journal
        SELECT me, number, game, start, decode(bytes, 'hex'), checksum
        FROM jsonb_to_recordset(doc->'chunks') AS c (number bigint, game bigint, start bigint, bytes text, checksum bigint);
    END IF;
    IF (doc->>'first_live_chunk')::bigint > first_live THEN
        -- With both ends given, the scan does not pass over rows that were deleted before.
        DELETE FROM noughts.journal
        WHERE server = me AND number >= first_live AND number < (doc->>'first_live_chunk')::bigint;
    END IF;
    IF doc ? 'rooms' THEN
        DELETE FROM noughts.rooms WHERE server = me
            AND code = ANY (ARRAY(SELECT room->>'code' FROM jsonb_array_elements(doc->'rooms') AS room));
        INSERT INTO noughts.rooms
        SELECT me, code, size, players, win
        FROM jsonb_to_recordset(doc->'rooms') AS r (code text, size integer, players integer, win text)
        WHERE size IS NOT NULL;
    END IF;
    IF doc ?| '{tournaments, removed_tournaments}' THEN
        DELETE FROM noughts.tournaments
        WHERE tournament = ANY (ARRAY(SELECT jsonb_array_elements_text(doc->'removed_tournaments')::bigint));
        INSERT INTO noughts.tournaments
        SELECT tournament, number, me, decode(bytes, 'hex'), checksum
        FROM jsonb_to_recordset(doc->'tournaments') AS t (tournament bigint, number bigint, bytes text, checksum bigint)
        ON CONFLICT (tournament, number) DO UPDATE SET bytes = excluded.bytes, checksum = excluded.checksum;
    END IF;
END $$;

CREATE FUNCTION noughts.write_feed(me bigint, doc jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    letter record;
    place bigint;
BEGIN
    IF doc ? 'bulletin' THEN
        INSERT INTO noughts.feed (recipient, sender, bytes) VALUES (0, me, decode(doc->>'bulletin', 'hex'))
        RETURNING position INTO place;
        IF place % 64 = 0 THEN
            DELETE FROM noughts.feed WHERE recipient = 0
                AND position <= (SELECT min(feed_cursor) FROM noughts.servers WHERE heir IS NULL);
        END IF;
    END IF;
    FOR letter IN SELECT * FROM jsonb_to_recordset(doc->'letters') AS l (recipient bigint, bytes text) LOOP
        INSERT INTO noughts.feed (recipient, sender, bytes)
        SELECT epoch, me, decode(letter.bytes, 'hex') FROM noughts.servers WHERE epoch = letter.recipient AND heir IS NULL;
        PERFORM pg_notify('noughts', letter.recipient::text);
    END LOOP;
END $$;

-- If that server is renewing its lease at this moment, the update waits for it and then checks again.
CREATE FUNCTION noughts.adopt(me bigint, dead bigint, needs_expiry boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE noughts.servers SET heir = me
    WHERE epoch = dead AND heir IS NULL AND (lease_ends_at <= clock_timestamp() OR NOT needs_expiry);
    IF FOUND THEN
        UPDATE noughts.servers SET heir = me WHERE heir = dead;
        PERFORM pg_notify('noughts', '');
    END IF;
END $$;

-- In the order of the fields of `Commit`.
CREATE FUNCTION noughts.write_shared(me bigint, doc jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF doc ? 'settles' THEN
        PERFORM noughts.settle(me, estate::bigint) FROM jsonb_array_elements_text(doc->'settles') AS estate;
    END IF;
    IF doc ? 'host' THEN
        PERFORM noughts.write_rulings(doc->'host');
    END IF;
    IF doc ?| '{rows, removed}' THEN
        PERFORM noughts.write_players(doc);
    END IF;
    PERFORM noughts.write_results(doc);
    IF doc ?| '{releases, claims}' THEN
        DELETE FROM noughts.claims
        WHERE claim = ANY (ARRAY(SELECT jsonb_array_elements_text(doc->'releases'))) AND server = me;
        INSERT INTO noughts.claims SELECT jsonb_array_elements_text(doc->'claims'), me ON CONFLICT DO NOTHING;
    END IF;
    PERFORM noughts.write_feed(me, doc);
    IF doc ?| '{adopts, succeeds}' THEN
        PERFORM noughts.adopt(me, dead::bigint, true) FROM jsonb_array_elements_text(doc->'adopts') AS dead;
        PERFORM noughts.adopt(me, dead::bigint, false) FROM jsonb_array_elements_text(doc->'succeeds') AS dead;
    END IF;
END $$;

-- Returns 'stored', 'stale' or 'replaced'. A plan that was made while the tables were empty is kept for
-- the whole session, so the planner is told to use indexes whatever their size.
CREATE FUNCTION noughts.commit(doc jsonb) RETURNS text LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    me bigint := doc->>'epoch';
    commit_number bigint := doc->>'number';
    read_up_to bigint := doc->>'cursor';
    is_shared boolean := doc ?| '{settles, host, rows, removed, updates, games, releases, claims, letters, adopts, succeeds}';
    own noughts.servers;
    is_new boolean;
    is_stale boolean := false;
    resigns boolean;
BEGIN
    -- Always before the server's own row, which whoever adopts it locks while holding this.
    IF is_shared THEN
        PERFORM noughts.lock();
    END IF;
    SELECT * INTO own FROM noughts.servers WHERE epoch = me AND heir IS NULL FOR UPDATE;
    -- A gap in the numbers means that the database has lost commits, as a standby that lagged would.
    IF NOT FOUND OR commit_number > own.last_commit + 1 THEN
        RETURN 'replaced';
    END IF;
    is_new := commit_number > own.last_commit;
    IF is_new AND doc ? 'revision' THEN
        is_stale := (doc->>'revision')::bigint < (SELECT revision FROM noughts.cluster WHERE only_row);
        is_new := NOT is_stale;
    END IF;
    resigns := own.standing = 'resigned' OR (is_new AND doc ? 'resigns');
    IF is_new THEN
        IF is_shared THEN
            PERFORM noughts.write_shared(me, doc);
        END IF;
        PERFORM noughts.write_own(me, doc, own.first_live_chunk);
        IF commit_number = 1 OR doc ?| '{host, resigns}' THEN
            PERFORM pg_notify('noughts', '');
        END IF;
    END IF;
    IF read_up_to > own.feed_cursor THEN
        DELETE FROM noughts.feed WHERE recipient = me AND position > own.feed_cursor AND position <= read_up_to;
    END IF;
    UPDATE noughts.servers SET
        standing = CASE WHEN resigns THEN 'resigned' ELSE 'serving' END,
        lease_ends_at = CASE WHEN resigns THEN least(lease_ends_at, clock_timestamp())
                             ELSE clock_timestamp() + (doc->>'lease_ms')::integer * interval '1 ms' END,
        players = (doc->>'players')::integer,
        feed_cursor = greatest(feed_cursor, read_up_to),
        last_commit = last_commit + is_new::integer,
        first_live_chunk = greatest(first_live_chunk, CASE WHEN is_new THEN (doc->>'first_live_chunk')::bigint END),
        next_game_serial = greatest(next_game_serial, (doc->>'next_game_serial')::bigint)
    WHERE epoch = me;
    RETURN CASE WHEN is_stale THEN 'stale' ELSE 'stored' END;
END $$;
