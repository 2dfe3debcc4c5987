"""The skill's words, in the language of the request."""

import functools
import json
import random
from pathlib import Path

from ask_sdk_core.handler_input import HandlerInput
from ask_sdk_core.utils import get_locale


def prompt(handler_input: HandlerInput, key: str, **values: int) -> str:
    texts = load(str(get_locale(handler_input)).partition("-")[0])
    text = texts.get(key) or texts[f"{key}_{'one' if values['count'] == 1 else 'other'}"]
    return (text if isinstance(text, str) else random.choice(text)).format(**values)


@functools.cache
def load(language: str) -> dict[str, str | list[str]]:
    path = Path(__file__).parent / "languages" / f"{language}.json"
    return dict(json.loads(path.read_text(encoding="utf-8")))
