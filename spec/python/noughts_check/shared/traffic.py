"""The rules that hold for every packet and message. These checks read the audit's findings."""

from ..audit import Breach
from ..checks import Checklist, Failure, Stage
from ..trial import Trial

CHECKS: Checklist[Trial] = Checklist()


async def expect_no_breach(trial: Trial, breach: Breach, expected: str) -> None:
    findings = trial.audit.first_breaches
    try:
        # With `--only`, no other check may have made any traffic to judge.
        await trial.play_sample()
    except Failure:
        # If the breach is what spoilt the sample, it says more than the symptom does.
        if breach not in findings:
            raise
    if breach in findings:
        raise Failure("the traffic of this run", expected, findings[breach])


@CHECKS.must("transport 1", "No datagram exceeds 1,200 bytes", Stage.LAST)
async def datagram_size(trial: Trial) -> None:
    await expect_no_breach(trial, Breach.DATAGRAM_SIZE, "at most 1,200 bytes")


@CHECKS.must("transport 2", "Every packet has its kind's layout, and its CRC or tag", Stage.LAST)
async def packet_layout(trial: Trial) -> None:
    await expect_no_breach(trial, Breach.LAYOUT, "well-formed packets")


@CHECKS.must("transport 2", "Packet numbers start at 1, and none is used twice", Stage.LAST)
async def packet_numbers(trial: Trial) -> None:
    await expect_no_breach(trial, Breach.NUMBER_REUSED, "a new number for each packet")


@CHECKS.must("transport 4", "No packet has two frames of one type, except Messages", Stage.LAST)
async def frames_once(trial: Trial) -> None:
    await expect_no_breach(trial, Breach.FRAME_TWICE, "at most one frame of each other type")


@CHECKS.must("transport 4", "A report covers only what was sent", Stage.LAST)
async def true_reports(trial: Trial) -> None:
    await expect_no_breach(trial, Breach.FALSE_REPORT, "no more than was sent")


@CHECKS.must("game 1", "Every message is well formed, with the shortest varints", Stage.LAST)
async def encoding(trial: Trial) -> None:
    await expect_no_breach(trial, Breach.ENCODING, "the encoding of section 1, at its shortest")


@CHECKS.must("game 10", "A capability's messages are sent only if it was agreed", Stage.LAST)
async def capability_messages(trial: Trial) -> None:
    await expect_no_breach(trial, Breach.CAPABILITY, "only messages of agreed capabilities")
