"""Memory, cores, and whether time grows faster than the input, with the Rust skill."""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from adding import Project, Skill
from timing import BINARY, Job, duration, once, peak_megabytes, side_by_side, table

LOCALES = (
    "ar-SA de-DE en-AU en-CA en-GB en-IN en-US es-ES es-MX es-US fr-CA fr-FR hi-IN it-IT ja-JP nl-NL pt-BR".split()
)
ADD = {"intent": "AddIntent", "slots": {"n": 1}}


def on_cores(count: int, job: Job) -> Job:
    """`--jobs 1` would still read the files on every core."""
    cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:count]))
    return replace(job, command=["taskset", "--cpu-list", cores, *job.command])


def resources(folder: Path) -> str:
    rows = []
    for title, source in (("Rust", "rust"), ("JS", "node")):
        project = Project(Skill(title, source), folder / source)
        project.write(10_000)
        both, one = side_by_side(on_cores(2, project.ours()), on_cores(1, project.ours()))
        ours, peer = peak_megabytes(project.ours("--jobs", "2")), min(map(peak_megabytes, project.peers()))
        project.write(100_000)
        many = once(project.ours("--jobs", "2"))
        rows.append(
            [
                title,
                f"**{ours / peer:.2f}** ({ours:.0f} MB, {peer:.0f} MB)",
                f"**{one.seconds / both.seconds:.2f}x**",
                f"{both.seconds * 100:.0f} µs, {many.seconds * 10:.0f} µs",
            ]
        )
    header = [
        "Skill",
        "Peak memory, as a part of the peer's",
        "Two cores against one",
        "A case, of 10,000 and of 100,000",
    ]
    return "At 10,000 cases\n\n" + table(header, rows)


def shapes(folder: Path) -> str:
    project = Project(Skill("Rust", "rust"), folder)

    def one_file(content: object) -> None:
        shutil.rmtree(folder / "cases", ignore_errors=True)
        (folder / "cases").mkdir()
        (folder / "cases/a.json").write_text(json.dumps(content, indent=1))

    def items(count: int) -> None:
        seeded = [{"id": f"user {number}", "best": number} for number in range(count)]
        one_file(
            {"given": {"dynamodb": {"Totals": {"items": seeded}}}, "turns": [ADD | {"hasItems": {"Totals": seeded}}]}
        )

    def stored(count: int) -> None:
        seeded = [{"id": f"user {number}", "best": number} for number in range(1000)]
        given = {"persistence": {"table": "Totals"}, "dynamodb": {"Totals": {"items": seeded}}}
        turns = [ADD | {"withStoredAttributes": {"best": number}} for number in range(count)]
        one_file({"given": given, "cases": [{"turns": [turn]} for turn in turns]})

    def failures(count: int) -> None:
        one_file({"cases": [{"turns": [ADD | {"says": f"Not {number}"}]} for number in range(count)]})

    inputs: dict[str, tuple[Callable[[int], None], list[str]]] = {
        "Files of one case": (lambda count: project.write(count, 1), []),
        "Cases in one file": (lambda count: project.write(count, count), []),
        "Turns in one case": (lambda count: one_file({"turns": [ADD] * count}), []),
        "Branches": (lambda count: one_file({"turns": [ADD, {"branches": [{"turns": [ADD]}] * count}]}), []),
        "Seeded items, each expected": (items, []),
        "Cases that write to a table of 1,000 items": (stored, []),
        "Cases in each of 17 locales": (
            lambda count: one_file({"given": {"locales": LOCALES}, "cases": [{"turns": [ADD]}] * count}),
            [],
        ),
        "Cases with a script": (
            lambda count: one_file({"cases": [{"turns": [ADD | {"check": "!!speech"}]}] * count}),
            [],
        ),
        "Failing cases": (failures, []),
        "Cases, with `--junit`": (project.write, ["--junit", "report.xml"]),
        "Cases, with `--json`": (project.write, ["--json", "report.json"]),
        "Cases, with `--html`": (project.write, ["--html", "report.html"]),
        "Cases, with `--coverage`": (project.write, ["--coverage", "--model", "model.json"]),
    }
    rows = []
    for title, (write, flags) in inputs.items():
        times = []
        for count in (1000, 10_000):
            write(count)
            command = [BINARY, "test", "skill.wasm", "cases", *flags]
            job = Job(title, command, folder, " passed, ", exit_code=int(write is failures))
            times.append(min(once(job).seconds for _ in range(3)))
        rows.append([title, *map(duration, times), f"{times[1] / times[0]:.1f}x"])
    return "Other shapes of input\n\n" + table(["Input", "1,000", "10,000", "Growth"], rows)
