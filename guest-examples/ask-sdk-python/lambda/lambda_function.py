"""A number quiz with stored scores, a daily streak and two languages, on the ASK SDK."""

import logging
import os
import random
from collections.abc import Callable
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from ask_sdk_core.api_client import DefaultApiClient
from ask_sdk_core.handler_input import HandlerInput
from ask_sdk_core.skill_builder import CustomSkillBuilder
from ask_sdk_core.utils import get_device_id, get_slot, get_slot_value, is_intent_name, is_request_type
from ask_sdk_dynamodb.adapter import DynamoDbAdapter
from ask_sdk_model import Response
from ask_sdk_model.ui import SimpleCard
from prompts import prompt

ROUNDS = 3

logger = logging.getLogger(__name__)
logger.setLevel(logging.INFO)

builder = CustomSkillBuilder(
    persistence_adapter=DynamoDbAdapter(os.environ["DYNAMODB_PERSISTENCE_TABLE_NAME"]),
    api_client=DefaultApiClient(),
)


def intent(name: str, playing: bool | None = None) -> Callable[[HandlerInput], bool]:
    """Matches an intent, and if `playing` is given, only during a game or only outside one."""
    return lambda handler_input: is_intent_name(name)(handler_input) and playing in (None, bool(game_of(handler_input)))


@builder.request_handler(is_request_type("LaunchRequest"))
def welcome(handler_input: HandlerInput) -> Response:
    player = player_of(handler_input)
    speech = [prompt(handler_input, "WELCOME_BACK" if player else "WELCOME", count=player.get("best", 0))]
    today = (local_date(handler_input) - date(1970, 1, 1)).days
    if player.get("lastDay") != today:
        player.update(streak=player["streak"] + 1 if player.get("lastDay") == today - 1 else 1, lastDay=today)
        handler_input.attributes_manager.save_persistent_attributes()
    if player["streak"] > 1:
        speech.append(prompt(handler_input, "STREAK", count=player["streak"]))
    return ask(handler_input, " ".join(speech))


@builder.request_handler(intent("StartIntent"))
@builder.request_handler(intent("AMAZON.YesIntent", playing=False))
def start(handler_input: HandlerInput) -> Response:
    level: Any = get_slot(handler_input, "level")
    authorities = level.resolutions.resolutions_per_authority if level and level.resolutions else []
    hard = any(match.value.name == "hard" for authority in authorities for match in authority.values or [])
    game_of(handler_input).update(hard=hard, round=0, score=0)
    return next_round(handler_input, prompt(handler_input, "START"))


@builder.request_handler(intent("AnswerIntent", playing=True))
def answer(handler_input: HandlerInput) -> Response:
    game = game_of(handler_input)
    guess = str(get_slot_value(handler_input, "n"))
    if not guess.isdecimal():
        return ask(handler_input, prompt(handler_input, "NOT_A_NUMBER"))
    right = int(guess) == game["answer"]
    game["score"] += right
    verdict = prompt(handler_input, "RIGHT" if right else "WRONG", count=game["score"], answer=game["answer"])
    logger.info("round %d: score is now %d", game["round"], game["score"])
    if game["round"] < ROUNDS:
        return next_round(handler_input, verdict)
    player = player_of(handler_input)
    player.update(best=max(player.get("best", 0), game["score"]), played=player.get("played", 0) + 1)
    handler_input.attributes_manager.save_persistent_attributes()
    result = prompt(handler_input, "RESULT", count=game["score"])
    handler_input.response_builder.set_card(SimpleCard(prompt(handler_input, "TITLE"), result))
    return tell(handler_input, f"{verdict} {result}")


@builder.request_handler(intent("AMAZON.StopIntent"))
@builder.request_handler(intent("AMAZON.CancelIntent"))
@builder.request_handler(intent("AMAZON.NoIntent", playing=False))
def stop(handler_input: HandlerInput) -> Response:
    return tell(handler_input, prompt(handler_input, "GOODBYE"))


@builder.request_handler(is_request_type("IntentRequest"))
def explain(handler_input: HandlerInput) -> Response:
    return ask(handler_input, prompt(handler_input, "HELP"))


@builder.request_handler(lambda _: True)
def say_nothing(handler_input: HandlerInput) -> Response:
    return handler_input.response_builder.response


def game_of(handler_input: HandlerInput) -> Any:
    return handler_input.attributes_manager.session_attributes


def player_of(handler_input: HandlerInput) -> Any:
    return handler_input.attributes_manager.persistent_attributes


def local_date(handler_input: HandlerInput) -> date:
    settings: Any = handler_input.service_client_factory.get_ups_service()
    return datetime.now(ZoneInfo(settings.get_system_time_zone(get_device_id(handler_input)))).date()


def next_round(handler_input: HandlerInput, lead: str) -> Response:
    game = game_of(handler_input)
    a, b = (random.randint(11, 19) if game["hard"] else random.randint(1, 9) for _ in range(2))
    game.update(round=game["round"] + 1, a=a, b=b, answer=a + b)
    return ask(handler_input, lead)


def ask(handler_input: HandlerInput, lead: str) -> Response:
    game = game_of(handler_input)
    question = prompt(handler_input, "QUESTION" if game else "READY", **game)
    return handler_input.response_builder.speak(f"{lead} {question}").ask(question).response


def tell(handler_input: HandlerInput, speech: str) -> Response:
    return handler_input.response_builder.speak(speech).set_should_end_session(True).response


lambda_handler = builder.lambda_handler()
