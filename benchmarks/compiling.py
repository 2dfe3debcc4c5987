"""A component from each toolchain: with an empty cache, and after a rebuild."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from adding import case_file, conversations
from timing import BINARY, ENVIRONMENT, ROOT, VENV, Job, duration, once, side_by_side, table

SKILLS = ROOT / "benchmarks/skills"
COMPONENTIZE = ROOT / "tests/guests/componentize.mjs"
# For each: the source, and the command that makes `skill.wasm` of it.
TOOLCHAINS: dict[str, tuple[Path | None, list[str | Path]]] = {
    "cargo": (None, [BINARY, "build", SKILLS / "rust", "-o", "skill.wasm"]),
    "componentize-qjs": (SKILLS / "wit/app.js", ["node", COMPONENTIZE, "qjs", "skill", "app.js", "skill.wasm"]),
    "componentize-js": (SKILLS / "wit/app.js", ["node", COMPONENTIZE, "js", "skill", "app.js", "skill.wasm"]),
    "componentize-py": (
        SKILLS / "wit/app.py",
        [VENV / "bin/componentize-py", "-d", ROOT / "wit", "-w", "skill", "componentize", "app", "-o", "skill.wasm"],
    ),
}


def row(toolchain: str, folder: Path) -> list[str]:
    source, build = TOOLCHAINS[toolchain]
    folder.mkdir(parents=True)
    for count in (1, 100):
        (folder / f"{count}.yaml").write_text(case_file(conversations(count)))

    def rebuild(more: str) -> None:
        if source:
            (folder / source.name).write_text(source.read_text() + more)
        subprocess.run(build, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True)

    def job(count: int, compiler: str) -> Job:
        command = [BINARY, "test", "skill.wasm", f"{count}.yaml"]
        environment = {"SKILL_SANDBOX_CACHE": str(folder / "cache"), "SKILL_SANDBOX_COMPILER": compiler}
        return Job(
            toolchain, command, folder, f"{count} passed", environment, lambda: shutil.rmtree(folder / "cache", True)
        )

    rebuild("")
    first, full = side_by_side(job(100, ""), job(1, "cranelift"))
    cells = [toolchain, duration(full.seconds), f"**{first.seconds / full.seconds:.2f}** ({duration(first.seconds)})"]
    if not source:
        return [*cells, ""]
    # The last run has left Cranelift's code in the cache, as the background compile does.
    rebuild("globalThis.revision = [1, 2];\n" if source.suffix == ".js" else "REVISION = [1, 2]\n")
    again = once(replace(job(1, ""), before=lambda: None))
    return [*cells, f"**{full.seconds / again.seconds:.0f}x** ({duration(again.seconds)})"]


def measure(folder: Path) -> str:
    header = ["Component", "Full Cranelift compile", "Empty cache, 100 cases, as a part of that", "Rebuilt, 1 case"]
    return "Compiling\n\n" + table(header, [row(toolchain, folder / toolchain) for toolchain in TOOLCHAINS])
