"""Uses each supported library as skills do. Every intent names a step, whose result goes into the session."""

import logging
import os

from ask_sdk.standard import StandardSkillBuilder
from ask_sdk_core.utils import get_intent_name, is_request_type
from ask_sdk_model.ui import SimpleCard
from steps import language, stores, web

logger = logging.getLogger(__name__)
logger.setLevel(logging.INFO)

STEPS = {**vars(language), **vars(stores), **vars(web)}
builder = StandardSkillBuilder(table_name=os.environ["DYNAMODB_PERSISTENCE_TABLE_NAME"], auto_create_table=False)


@builder.request_handler(can_handle_func=is_request_type("LaunchRequest"))
def launch(handler_input):
    manager = handler_input.attributes_manager
    stored = manager.persistent_attributes
    stored["visits"] = stored.get("visits", 0) + 1
    stored["names"] = ["Zoë", "太郎"]
    manager.save_persistent_attributes()
    manager.session_attributes.update(stored)
    logger.info("visit %s", stored["visits"])
    card = SimpleCard("Visits", repr(stored["visits"]))
    return handler_input.response_builder.speak(f"Visit {stored['visits']}.").ask("Well?").set_card(card).response


@builder.request_handler(can_handle_func=is_request_type("IntentRequest"))
def step(handler_input):
    handler_input.attributes_manager.session_attributes["result"] = STEPS[get_intent_name(handler_input)](handler_input)
    return handler_input.response_builder.speak("Done.").ask("Next?").response


lambda_handler = builder.lambda_handler()
