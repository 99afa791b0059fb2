"""What Weir's brokers answer. This file is also the program that asks them, under `weir run`, in virtual time."""

import asyncio
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import sequences
from rounds import SETTINGS, Round
from sequences import Answers, Sequence
from wire import Wire

SECONDS_BETWEEN_EVENTS = 60


def timeline(events: tuple[str, ...]) -> str:
    entries = []
    for index, event in enumerate(events):
        verb, node = event.split()
        if verb != "start":
            lasts = events[index:].index(f"start {node}") * SECONDS_BETWEEN_EVENTS
            entries.append(
                f'[[timeline]]\nat = "{(index + 1) * SECONDS_BETWEEN_EVENTS}s"\nlasts = "{lasts}s"\njitter = "0s"\n'
                f'fault = "{"crash" if verb == "kill" else "restart"}"\nnodes = "broker-{node}"\n'
            )
    return "".join(entries)


def play(weir: str, release: str, some: list[Sequence], flags: tuple[str, ...] = ()) -> Answers:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "asked").write_text(sequences.write({one: [""] * len(one.steps) for one in some}))
        (folder / "round.toml").write_text(f'version = 1\nprotocol = "kafka"\nfaults = []\n{timeline(some[0].events)}')
        settings = SETTINGS | {"program_ms": 3_600_000, "patience_ms": 3_600_000}
        command = [weir, "run", f"{folder}/round.toml", "--defaults", "--seed=2", "--seeds=1", "--shrink=0"]
        command += [f"--broker-version={release}", "--property=progress", f"--out={folder}", *flags]
        command += [f"--set={key}={value}" for key, value in settings.items()]
        program = f"{shlex.join([sys.executable, __file__, name])} 2>{shlex.quote(name)}/errors || true"
        command += ["--program", shlex.join(["sh", "-c", program])]
        done = subprocess.run(command, capture_output=True, text=True)
        if not (folder / "answered").exists():
            raise RuntimeError("".join([done.stdout, done.stderr, *map(Path.read_text, folder.glob("errors"))]))
        return sequences.read((folder / "answered").read_text())


async def ask(folder: Path) -> None:
    due = time.monotonic()

    async def await_timeline(_event: str) -> None:
        nonlocal due
        due += SECONDS_BETWEEN_EVENTS
        if time.monotonic() > due - 1:
            raise RuntimeError("the timeline's event came before the steps had ended")
        await asyncio.sleep(due + 5 - time.monotonic())

    wire = Wire([(f"broker-{node}", 9092) for node in range(3)])
    answers = await Round(wire, await_timeline, care=1).play(list(sequences.read((folder / "asked").read_text())))
    (folder / "answered").write_text(sequences.write(answers))


if __name__ == "__main__":
    asyncio.run(ask(Path(sys.argv[1])))
