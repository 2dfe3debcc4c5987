"""The same skill, which on every turn also reads from DynamoDB and writes to it."""

import lambda_function
from ask_sdk_core.handler_input import HandlerInput
from ask_sdk_core.skill_builder import CustomSkillBuilder
from ask_sdk_dynamodb.adapter import DynamoDbAdapter
from ask_sdk_model import Response

adapter = DynamoDbAdapter(table_name="Totals")
builder = CustomSkillBuilder(persistence_adapter=adapter)
builder.runtime_configuration_builder.request_handler_chains = (
    lambda_function.builder.runtime_configuration_builder.request_handler_chains
)


@builder.global_response_interceptor()
def store(turn: HandlerInput, _response: Response) -> None:
    turns = int(str(turn.attributes_manager.persistent_attributes.get("turns", 0)))
    turn.attributes_manager.persistent_attributes = {"total": lambda_function.total_of(turn), "turns": turns + 1}
    turn.attributes_manager.save_persistent_attributes()


lambda_handler = builder.lambda_handler()
