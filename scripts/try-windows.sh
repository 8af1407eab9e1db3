#!/usr/bin/env bash
# Usage: scripts/try-windows.sh [PICTURE]
# Builds the programs for Windows, and has them play against the Linux ones under Wine. Saves a picture of the window.
# Needs `cargo build`, `rustup target add x86_64-pc-windows-gnu`, and Debian's wine, wine64,
# gcc-mingw-w64-x86-64-win32, xvfb, xdotool and imagemagick.
set -euo pipefail
picture=$(realpath "${1:-${TMPDIR:-/tmp}/noughts-windows.png}")
cd "$(dirname "$0")/.."
[ -n "${IN_XVFB:-}" ] || IN_XVFB=1 exec xvfb-run -a -s '-screen 0 1280x800x24' scripts/try-windows.sh "$picture"

cargo build --quiet --locked --features cluster --target x86_64-pc-windows-gnu
linux=$PWD/target/debug
windows=$(realpath "${CARGO_TARGET_DIR:-target}")/x86_64-pc-windows-gnu/debug
home=$(mktemp -d)
export WINEPREFIX=$home/wine WINEDEBUG=-all LC_ALL=C.UTF-8
trap 'kill $(jobs -p) 2>/dev/null || true; wineserver -k || true; wait; rm -r "$home"' EXIT
cd "$home"

# Rust's standard library needs ProcessPrng, which Wine 8 lacks.
wineboot --init 2>/dev/null
library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
[ -e "$library" ] || x86_64-w64-mingw32-gcc -shared -o "$library" -x c - -ladvapi32 <<'C'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
C

# Prints what follows a text in a file, once it is there.
await() {
    for _ in $(seq 600); do
        grep -aq -- "$2" "$1" && sed -n "s|.*$2||p" "$1" | tr -d '\r' | head -1 && return
        sleep 0.1
    done
    echo "No \"$2\" in $1:" >&2 && cat "$1" >&2 && return 1
}
on_windows() { timeout 60 wine "$windows/$1.exe" "${@:2}"; }
on_linux() { timeout 60 "$linux/$1" "${@:2}"; }

# Wine refuses a socket option that quinn-udp reads, unless the socket is IPv6.
start_windows_server() {
    wine "$windows/noughts-server.exe" ::1 "$1" --data-dir data --web 0 2>server.log &
    server=$!
    address=$(await server.log 'listening on ')
}

echo "A Windows server, with a client and a bot from each system"
start_windows_server 0
on_windows noughts-client Zoë "$address" --key zoe.key --ui lines --bot standard --games 3 </dev/null >zoe.out &
on_linux noughts-bots 1 "$address" --prefix linux --games 3 2>/dev/null
await zoe.out 'RATING 6 ' >/dev/null
on_windows noughts-bots 1 "$address" --prefix windows --games 2 2>/dev/null &
on_linux noughts-client tux "$address" --key tux.key --ui lines --bot standard --games 2 </dev/null >tux.out
await tux.out 'RATING 4 ' >/dev/null
curl -fsS "http://$(await server.log 'web on http://')/" | grep -qi '<title>'

echo "Its ladder, after a kill and a restart"
kill -9 $server && wineserver -k && wineserver -w
start_windows_server "${address##*:}"
on_windows noughts-admin --server "$address" --key data/admin.key export ladder | tee ladder.csv
grep -q '^1,Zoë,6,' ladder.csv && grep -q '^3,tux,4,' ladder.csv

echo "A match between two bots"
on_windows noughts-match bot:standard bot:random --games 10

echo "The window, against a Linux server and a Linux bot"
"$linux/noughts-server" 127.0.0.1 0 2>linux.log &
address=$(await linux.log 'listening on ')
wine "$windows/noughts-client.exe" Zoë "$address" --key zoe.key --size 5 --win 4 --ui window 2>window.log &
(await linux.log 'started' >/dev/null && sleep 1 && echo 'CHAT hello from Linux') |
    on_linux noughts-client tux "$address" --key tux.key --size 5 --win 4 --bot standard >bot.out &
await bot.out 'CHAT ' >/dev/null
window=$(xdotool search --sync --onlyvisible --name Noughts | tail -1)
xdotool windowfocus "$window" sleep 0.5 type --delay 80 $'hello from Wine\r'
await bot.out 'hello from Wine' >/dev/null
for spot in '274 285' '191 202' '357 202' '191 368'; do
    read -r x y <<<"$spot"
    xdotool mousemove --window "$window" "$x" "$y" sleep 0.2 mousedown 1 sleep 0.2 mouseup 1 sleep 0.8
done
[ "$(grep -c MOVED bot.out)" -ge 4 ]
import -window "$window" "$picture"
echo "All of it worked. The window is in $picture."
