"""Utterances against a large model, and the commands other than `test`."""

import json
import random
import re
from pathlib import Path

from adding import Project, Skill
from timing import BINARY, ROOT, Job, duration, once, side_by_side, table

INTENTS, SAMPLES, TYPES, VALUES = 250, 40, 50, 1000
UTTERANCES = 300


def write_large_model(folder: Path) -> None:
    generator = random.Random(1)

    def phrase(length: int) -> str:
        return " ".join(
            "".join(generator.choices(["ba", "di", "fo", "gu", "mi", "re", "zu"], k=4)) for _ in range(length)
        )

    values = [[phrase(2) for _ in range(VALUES)] for _ in range(TYPES)]
    samples = [[f"{phrase(3)} {{item}} {phrase(1)}" for _ in range(SAMPLES)] for _ in range(INTENTS)]
    intents = [
        {"name": f"Intent{n}", "slots": [{"name": "item", "type": f"Type{n % TYPES}"}], "samples": samples[n]}
        for n in range(INTENTS)
    ]
    types = [{"name": f"Type{n}", "values": [{"name": {"value": value}} for value in values[n]]} for n in range(TYPES)]
    model = {"interactionModel": {"languageModel": {"invocationName": "large", "intents": intents, "types": types}}}
    (folder / "large.json").write_text(json.dumps(model))
    spoken = [
        (generator.choice(samples[n]).format(item=generator.choice(values[n % TYPES])), f"Intent{n}")
        for n in generator.choices(range(INTENTS), k=UTTERANCES)
    ]
    (folder / "utterances.json").write_text(json.dumps(spoken))
    turns = [{"user": words, "sent": {"request": {"intent": {"name": intent}}}} for words, intent in spoken]
    (folder / "spoken.json").write_text(json.dumps({"turns": turns}))
    (folder / "first.json").write_text(json.dumps({"turns": turns[:1]}))


def utterances(folder: Path) -> str:
    Project(Skill("Rust", "rust"), folder)
    write_large_model(folder)
    test = [BINARY, "test", "skill.wasm", "--model", "large.json"]
    read = "text = require('fs').readFileSync('large.json', 'utf8')"
    parse = f"{read}; start = performance.now(); JSON.parse(text); performance.now() - start"
    ours, first, peer = side_by_side(
        Job("ours", [*test, "spoken.json"], folder, "1 passed"),
        Job("first", [*test, "first.json"], folder, "1 passed"),
        Job("virtual-alexa", ["node", "utterances.js"], folder, "understood"),
    )
    parsing = min(float(once(Job("parse", ["node", "-p", parse], folder, ".")).output) for _ in range(5)) / 1000
    rows = [
        [
            f"{UTTERANCES} utterances",
            duration(ours.seconds),
            f"**{peer.seconds / ours.seconds:.0f}x** faster than virtual-alexa",
        ],
        [
            "Loading it, and one utterance",
            duration(first.seconds),
            f"**{first.seconds / parsing:.1f}x** Node's `JSON.parse` of it",
        ],
    ]
    return "A model with 250 intents, 10,000 samples and 50,000 slot values\n\n" + table(["Run", "Time", ""], rows)


def others(folder: Path) -> str:
    project = Project(Skill("JS", "node"), folder)
    project.write(1000)
    (folder / "launch.json").write_text('{"session": {"attributes": {}}, "request": {"type": "LaunchRequest"}}')
    commands = {
        "`simulate`, three phrases": ["simulate", "skill", "--model", "model.json", "open adder", "add 2", "stop"],
        "`invoke`": ["invoke", "skill", "launch.json"],
        "`list`, 1,000 cases": ["list", "cases"],
        "`build`, unchanged": ["build", "skill", "-o", "skill.wasm"],
    }
    measures = side_by_side(*(Job(title, [BINARY, *arguments], folder, "") for title, arguments in commands.items()))
    rows = [[measure.name, duration(measure.seconds)] for measure in measures]
    examples = ROOT / "guest-examples"
    for example in ("js", "ask-sdk-node"):
        explore: list[str | Path] = [BINARY, "explore", examples / example, "--budget", "2000"]
        job = Job("explore", [*explore, "--config", examples / "cases/skill-sandbox.yaml"], folder, " a second)")
        rate = max(int(re.findall(r"\((\d+) a second\)", once(job).output)[0]) for _ in range(2))
        rows.append([f"`explore guest-examples/{example}`", f"{rate:,} conversations a second"])
    return "Other commands, on a JS skill\n\n" + table(["Command", "Time"], rows)
