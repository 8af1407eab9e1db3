"""Answers, order and resending (transport.md, sections 5 to 7)."""

import asyncio
import time
from collections.abc import Callable

from noughts_client.plaintext import PING, Frame, Type

from .. import describe
from ..checks import PATIENCE, Checklist, Failure
from ..connection import Arrival, Connection
from ..trial import Trial

CHECKS: Checklist[Trial] = Checklist()

# A receiver that has only just answered need not answer an old Message again.
_QUIET = 0.33
_PROMPT = 0.05


async def _expect_answer(connection: Connection, frame: Callable[[], Frame], sent: str) -> None:
    """Send such a frame after each quiet spell, until one is seen to be answered.

    A client's next Ping would report the packet even if it never answered. So a packet with a Ping
    counts only if, time after time, it comes too promptly to be the timer's.
    """
    connection.pings = False
    start, first = len(connection.arrivals), connection.last_number + 1

    def reports_ours(arrival: Arrival) -> bool:
        return arrival.report.largest >= first and not arrival.has(Type.GOODBYE)

    prompt_in_a_row = 0
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline and not connection.goodbye:
        await asyncio.sleep(_QUIET)
        seen, sent_at = len(connection.arrivals), time.monotonic()
        connection.send_frames(frame())
        arrival = await connection.arrivals.find(reports_ours, seen, timeout=1.0)
        prompt_in_a_row = prompt_in_a_row + 1 if arrival and arrival.at - sent_at < _PROMPT else 0
        reports = filter(reports_ours, connection.arrivals.since(start))
        if prompt_in_a_row == 3 or any(not each.has(Type.PING) for each in reports):
            return
    raise Failure(sent, "a sealed packet at once", connection.describe_latest(start))


@CHECKS.must("transport 5", "A Ping is answered")
async def answer_ping(trial: Trial) -> None:
    await _expect_answer(await trial.open(), lambda: PING, "Pings")


@CHECKS.must("transport 5", "A Message is answered")
async def answer_message(trial: Trial) -> None:
    connection = await trial.open()
    await _expect_answer(connection, lambda: connection.queue(trial.harmless_message), "Messages")


@CHECKS.must("transport 5", "A duplicate Message is answered, after a quiet spell")
async def answer_duplicate(trial: Trial) -> None:
    connection = await trial.open()
    frame = connection.queue(trial.harmless_message)
    await connection.settle()
    await _expect_answer(connection, lambda: frame, "an old Message, after 300 ms of quiet")


@CHECKS.must("transport 5", "A bare report is never answered")
async def bare_report(trial: Trial) -> None:
    connection = await trial.open()
    connection.is_automatic = False
    start, first = len(connection.arrivals), connection.last_number + 1
    for _ in range(8):
        connection.send_frames()
        await asyncio.sleep(0.1)
    arrivals = connection.arrivals.since(start)
    answers = [each for each in arrivals if not each.frames and each.report.largest >= first]
    # One or two may be slow answers to the Pings that came before.
    if len(answers) > 2:
        raise Failure("8 bare reports", "no answer", f"{len(answers)} bare reports")


@CHECKS.must("transport 6", "A Message is delivered only in its turn, and only once")
async def message_order(trial: Trial) -> None:
    connection = await trial.open()
    connection.is_automatic = False
    base = connection.next_sequence

    async def send(frame: Frame, allowed: list[int]) -> None:
        connection.send_frames(frame)
        sent = f"{describe.frames([frame])}, in the order {base + 1}, {base}, {base + 1}, {base}"
        delivered = (await connection.ask_for_report(sent)).delivered
        if delivered not in allowed:
            expected = " or ".join(f"delivered={count}" for count in allowed)
            raise Failure(sent, expected, f"delivered={delivered}")

    first = connection.queue(trial.harmless_message)
    second = connection.queue(trial.harmless_message)
    await send(second, [base])
    # A receiver may have kept the early one, or not.
    await send(first, [base + 1, base + 2])
    await send(second, [base + 2])
    await send(first, [base + 2])


@CHECKS.must("transport 6", "A Message is resent until it is acknowledged")
async def resend(trial: Trial) -> None:
    connection = await trial.open()
    connection.withhold_acknowledgements()
    start, sequence = len(connection.arrivals), connection.delivered
    trial.provoke_message()

    for _ in range(3):
        if not await connection.arrivals.find(lambda each: sequence in each.messages, start):
            sent = f"reports that never acknowledge Message {sequence}"
            raise Failure(sent, "that Message again", connection.describe_latest(start))
        # A sender's early repeats are over in about 100 ms, so a copy after this is a real resend.
        await asyncio.sleep(0.3)
        start = len(connection.arrivals)
    copies = {each.messages.get(sequence) for each in connection.arrivals.since(0)} - {None}
    if len(copies) > 1:
        got = " and ".join(map(describe.message, copies))
        raise Failure("no acknowledgement", f"the same bytes in each Message {sequence}", got)
    connection.resume_acknowledgements()
    await connection.settle()


@CHECKS.must("transport 1", "A socket's error counts as the loss of one datagram")
async def socket_error(trial: Trial) -> None:
    connection = await trial.open()
    trial.provoke_message()
    await trial.close_port_briefly(connection.socket, 1.0)
    await connection.ask_for_report("'port unreachable' for a second")


@CHECKS.should("transport 7", "A Goodbye is answered with an empty Goodbye")
async def answer_goodbye(trial: Trial) -> None:
    connection = await trial.open()
    start = len(connection.arrivals)
    connection.say_goodbye(b"")
    answer = await connection.arrivals.find(lambda each: each.has(Type.GOODBYE), start)
    if not answer or answer.body(Type.GOODBYE):
        raise Failure("a Goodbye", "an empty Goodbye", connection.describe_latest(start))
