"""The adding skill in each language, with the same five-turn conversations for us and for its peers."""

import itertools
import json
import random
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from timing import BINARY, ENVIRONMENT, NODE_MODULES, ROOT, VENV, Job

Turn = dict[str, Any]
CASES_IN_A_FILE = 100
MOCHA: list[str | Path] = ["node", NODE_MODULES / "mocha/bin/mocha.js", "--exit", "--reporter", "dot"]
MODEL = {
    "interactionModel": {
        "languageModel": {
            "invocationName": "adder",
            "intents": [
                {"name": "AMAZON.StopIntent", "samples": []},
                {"name": "AddIntent", "slots": [{"name": "n", "type": "AMAZON.NUMBER"}], "samples": ["add {n}"]},
            ],
            "types": [],
        }
    }
}


@dataclass(frozen=True)
class Skill:
    title: str
    source: str
    """Below `benchmarks/skills`. The peers run the Node skill in place of the Rust one."""
    stored: bool = False


def conversations(count: int) -> list[list[Turn]]:
    generator = random.Random(count)

    def conversation() -> list[Turn]:
        numbers = [generator.randrange(1, 10_000) for _ in range(3)]
        turns: list[tuple[str | None, dict[str, str], str, int]] = [(None, {}, "Welcome. What shall I add?", 0)]
        for number, total in zip(numbers, itertools.accumulate(numbers), strict=True):
            turns.append(("AddIntent", {"n": str(number)}, f"That makes {total}. What next?", total))
        turns.append(("AMAZON.StopIntent", {}, f"The total is {sum(numbers)}. Goodbye.", sum(numbers)))
        return [
            {"intent": intent, "slots": slots, "says": says, "total": total, "ends": says.endswith("Goodbye.")}
            for intent, slots, says, total in turns
        ]

    return [conversation() for _ in range(count)]


def case_file(talks: list[list[Turn]], stored: bool = False) -> str:
    lines = ["given: { persistence: { table: Totals } }"] * stored + ["cases:"]
    for number, turns in enumerate(talks):
        lines += [f"  - name: sum {number}", "    turns:"]
        for turn in turns:
            lines.append(f"      - intent: {turn['intent']}" if turn["intent"] else "      - request: LaunchRequest")
            lines += [f"        slots: {{ n: {value} }}" for value in turn["slots"].values()]
            lines.append(f"        says: {turn['says']}")
            lines.append(f"        shouldEndSession: {json.dumps(turn['ends'])}")
            lines.append(f"        hasAttributes: {{ total: {turn['total']} }}")
            lines += [f"        storesAttributes: {{ total: {turn['total']} }}"] * stored
    return "\n".join(lines) + "\n"


class Project:
    """A folder with one skill, our cases and the peers' tests."""

    def __init__(self, skill: Skill, folder: Path) -> None:
        self.skill, self.folder, self.count, self.edits = skill, folder, 0, 0
        self.is_python = skill.source == "python"
        shutil.copytree(ROOT / "benchmarks/peers", folder)
        shutil.copytree(ROOT / "benchmarks/skills" / skill.source.replace("rust", "node"), folder / "skill")
        (folder / "model.json").write_text(json.dumps(MODEL))
        (folder / "node_modules").symlink_to(NODE_MODULES)
        if self.is_python:
            (folder / "skill/requirements.txt").write_text("ask-sdk==1.19.0\n")
        self.target = ["skill", *["--handler", "stored.lambda_handler"] * (self.is_python and skill.stored)]
        if skill.source == "rust":
            build = [BINARY, "build", str(ROOT / "benchmarks/skills/rust"), "-o", "skill.wasm"]
            subprocess.run(build, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True)
            self.target = ["skill.wasm"]

    def write(self, count: int, in_a_file: int = CASES_IN_A_FILE) -> None:
        self.count, talks, cases = count, conversations(count), self.folder / "cases"
        (self.folder / "conversations.json").write_text(
            json.dumps({"stored": self.skill.stored, "conversations": talks})
        )
        shutil.rmtree(cases, ignore_errors=True)
        cases.mkdir()
        for first in range(0, count, in_a_file):
            (cases / f"{first:06}.yaml").write_text(case_file(talks[first : first + in_a_file], self.skill.stored))

    def edit(self) -> None:
        """A change to the code that no run has seen."""
        self.edits += 1
        with (self.folder / "skill" / ("lambda_function.py" if self.is_python else "index.js")).open("a") as source:
            source.write(
                f"revision{self.edits} = {random.random()}\n"
                if self.is_python
                else f"exports.r{self.edits} = {random.random()};\n"
            )

    def ours(self, *flags: str, cases: str = "cases") -> Job:
        return Job(
            "skill-sandbox",
            [BINARY, "test", *self.target, cases, *flags],
            self.folder,
            f"\n{self.count} passed, 0 failed",
        )

    def peers(self) -> list[Job]:
        if self.is_python:
            command: list[str | Path] = [
                VENV / "bin/python",
                "-m",
                "pytest",
                "-q",
                "-p",
                "no:cacheprovider",
                "test_python.py",
            ]
            return [Job("py-ask-sdk-test", command, self.folder, f"{self.count} passed")]
        # virtual-alexa's DynamoDB mock only answers at AWS's own host name, and goes through the SDK's whole pipeline.
        files = {"alexa-skill-test-framework": "framework.test.js"} | (
            {} if self.skill.stored else {"virtual-alexa": "virtual.test.js"}
        )
        return [Job(name, [*MOCHA, file], self.folder, f" {self.count} passing") for name, file in files.items()]
