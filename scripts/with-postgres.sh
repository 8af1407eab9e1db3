#!/usr/bin/env bash
# Runs a command beside a new PostgreSQL of its own, whose URL is then in NOUGHTS_TEST_DATABASE and whose
# data folder is in NOUGHTS_TEST_PGDATA. It listens on loopback alone, and is deleted afterwards.
set -euo pipefail
programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
folder=$(mktemp -d)
as_owner=()
# PostgreSQL refuses to run as root.
if [ "$(id -u)" = 0 ]; then
    chown postgres "$folder"
    as_owner=(runuser -u postgres --)
fi
postgres() { (cd "$folder" && "${as_owner[@]}" "$programs/$1" -D "$folder/data" "${@:2}" >/dev/null); }
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
trap 'postgres pg_ctl -m immediate stop || true; rm -r "$folder"' EXIT
postgres initdb --no-sync --auth=trust --username=postgres --encoding=UTF8 --locale=C
postgres pg_ctl -l "$folder/log" -o "-p $port -h 127.0.0.1 -k $folder" start
NOUGHTS_TEST_DATABASE=postgres://postgres@127.0.0.1:$port/postgres NOUGHTS_TEST_PGDATA=$folder/data "$@"
