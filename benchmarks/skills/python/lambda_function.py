"""Adds up numbers."""

from ask_sdk_core.handler_input import HandlerInput
from ask_sdk_core.skill_builder import SkillBuilder
from ask_sdk_core.utils import get_slot_value, is_intent_name, is_request_type
from ask_sdk_model import Response

builder = SkillBuilder()


@builder.request_handler(can_handle_func=is_request_type("LaunchRequest"))
def launch(turn: HandlerInput) -> Response:
    turn.attributes_manager.session_attributes = {"total": 0}
    return turn.response_builder.speak("Welcome. What shall I add?").ask("What shall I add?").response


@builder.request_handler(can_handle_func=is_intent_name("AddIntent"))
def add(turn: HandlerInput) -> Response:
    total = total_of(turn) + int(get_slot_value(turn, "n") or 0)
    turn.attributes_manager.session_attributes = {"total": total}
    return turn.response_builder.speak(f"That makes {total}. What next?").ask("What next?").response


@builder.request_handler(can_handle_func=is_intent_name("AMAZON.StopIntent"))
def stop(turn: HandlerInput) -> Response:
    return turn.response_builder.speak(f"The total is {total_of(turn)}. Goodbye.").set_should_end_session(True).response


def total_of(turn: HandlerInput) -> int:
    return int((turn.attributes_manager.session_attributes or {}).get("total", 0))


lambda_handler = builder.lambda_handler()
