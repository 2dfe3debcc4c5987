import asyncio
import gettext
import io
import json
import logging
import os
import shutil
import struct
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytz
import yaml
from dateutil import tz

from . import outcome

with open("data/facts.json", encoding="utf-8") as facts:
    FACTS = json.load(facts)


def envelope(handler_input):
    """Every class and value that the SDK made of the request."""

    def describe(value):
        if hasattr(value, "deserialized_types"):
            return [type(value).__name__, [[name, describe(field)] for name, field in vars(value).items()]]
        if isinstance(value, dict):
            return {key: describe(field) for key, field in value.items()}
        return [describe(item) for item in value] if isinstance(value, list) else repr(value)

    return describe(handler_input.request_envelope)


def data_files(_):
    data = Path(__file__).parent.parent / "data"
    return [FACTS, sorted(os.listdir(data)), yaml.safe_load((data / "prompts.yaml").read_text("utf-8"))]


def translations(_):
    with tempfile.TemporaryDirectory() as folder:
        catalogue = Path(folder, "de_DE/LC_MESSAGES/skill.mo")
        catalogue.parent.mkdir(parents=True)
        header = "Content-Type: text/plain; charset=UTF-8\nPlural-Forms: nplurals=2; plural=n != 1;\n"
        catalogue.write_bytes(machine_object({"": header, "Hello": "Grüß dich", "point\0points": "Punkt\0Punkte"}))
        german = gettext.translation("skill", folder, languages=["de_DE"])
    return [
        german.gettext("Hello"),
        german.gettext("Unknown"),
        *(german.ngettext("point", "points", n) for n in (1, 2)),
    ]


def machine_object(messages):
    texts = [text.encode() for text in [*messages, *messages.values()]]
    table, offset = b"", 20 + 8 * len(texts)
    for text in texts:
        table += struct.pack("<2I", len(text), offset)
        offset += len(text) + 1
    return (
        struct.pack("<5I", 0x950412DE, 0, len(messages), 20, 20 + 8 * len(messages)) + table + b"\0".join(texts) + b"\0"
    )


def time_zones(_):
    instants = [datetime(2021, month, 28, 1, 30, tzinfo=UTC) for month in (1, 3, 10)]
    names = ["Europe/London", "America/Sao_Paulo", "Asia/Kolkata", "Australia/Lord_Howe"]
    zones = [find(name) for find in (ZoneInfo, pytz.timezone, tz.gettz) for name in names]
    times = [instant.astimezone(zone).strftime("%a %-d %B %H:%M %z %Z") for zone in zones for instant in instants]
    return [times, outcome(ZoneInfo, "Mars/Olympus"), outcome(pytz.timezone, "Mars/Olympus")]


def late_imports(_):
    import colorsys
    import importlib
    import sqlite3
    import statistics

    computed = importlib.import_module("steps." + "computed")
    total = sqlite3.connect(":memory:").execute("select 2 + 3").fetchone()
    date = datetime.strptime("3 March 2020", "%d %B %Y")
    return [
        colorsys.rgb_to_hsv(1, 0, 0),
        statistics.median([1, 4]),
        computed.NAME,
        total,
        date,
        "é".encode("cp437").hex(),
    ]


def own_module_named_as_a_standard_one(_):
    import secrets

    return secrets.API_KEY


def log_records(_):
    stream = io.StringIO()
    logger = logging.getLogger("tour")
    handler = logging.StreamHandler(stream)
    handler.setFormatter(logging.Formatter("%(levelname)s %(name)s %(filename)s:%(lineno)d %(funcName)s %(message)s"))
    logger.addHandler(handler)
    logger.info("below the root's level")
    logger.warning("%d points", 3)
    return stream.getvalue()


def scratch_files(_):
    folder = Path(tempfile.mkdtemp())
    (folder / "a/b").mkdir(parents=True)
    (folder / "a/b/one").write_text("12345")
    with open(folder / "a/b/one", "a") as file:
        file.write("678")
    with open(folder / "a/b/one", "r+b") as file:
        file.seek(10)
        file.write(b"!")
        file.truncate(12)
    shutil.copy("data/facts.json", folder / "a")
    (folder / "a").rename(folder / "c")
    with tempfile.TemporaryFile() as nameless, open(os.devnull, "w") as null:
        nameless.write(b"kept while open")
        nameless.seek(5)
        results = [nameless.read().decode(), null.write("gone"), (folder / "c/b/one").read_bytes().hex()]
    results.append(sorted(str(path.relative_to(folder)) for path in folder.rglob("*")))
    mistakes = [
        (os.rmdir, "c"),
        (os.mkdir, "c"),
        (open, "c"),
        (open, "none"),
        (open, "c/b/one/x"),
        (os.listdir, "c/b/one"),
    ]
    results += [outcome(action, folder / name).partition(":")[0] for action, name in mistakes]
    shutil.rmtree(folder)
    return [*results, folder.exists()]


def coroutines(_):
    finished = []

    async def after(seconds):
        await asyncio.sleep(seconds)
        finished.append(seconds)

    async def race():
        await asyncio.gather(after(0.2), after(0))
        await asyncio.wait_for(after(5), 0.01)

    return [outcome(asyncio.run, race()), finished]
