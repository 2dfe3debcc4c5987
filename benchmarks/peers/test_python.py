"""The conversations of `conversations.json`, under py-ask-sdk-test."""

import json
import sys
from pathlib import Path

import pytest
from py_ask_sdk_test.alexa_test import AlexaTest
from py_ask_sdk_test.classes import SkillSettings, SupportedInterfaces, TestItem
from py_ask_sdk_test.request_builders.intent_request_builder import IntentRequestBuilder
from py_ask_sdk_test.request_builders.launch_request_builder import LaunchRequestBuilder

HERE = Path(__file__).parent
SUITE = json.loads((HERE / "conversations.json").read_text())
SETTINGS = SkillSettings("amzn1.ask.skill.TEST", "amzn1.ask.account.TEST", "device", "en-US", SupportedInterfaces())
TestItem.__test__ = False
sys.path.insert(0, str(HERE / "skill"))


class Table(dict):
    """The peer has no DynamoDB. This is the cheapest stand-in, and skips boto3 altogether."""

    def Table(self, _name):  # noqa: N802 (boto3's spelling)
        return self

    def get_item(self, **_request):
        return dict(self)

    def put_item(self, **request):
        self.update(request)


if SUITE["stored"]:
    import stored as skill

    skill.adapter.dynamodb = Table()
else:
    import lambda_function as skill


def item(turn):
    request = IntentRequestBuilder(turn["intent"], SETTINGS) if turn["intent"] else LaunchRequestBuilder(SETTINGS)
    for name, value in turn["slots"].items():
        request = request.with_slot(name, value)
    return TestItem(request.build(), turn["says"], should_end_session=turn["ends"])


@pytest.mark.parametrize("turns", SUITE["conversations"])
def test_sum(turns):
    AlexaTest(skill.lambda_handler).test([item(turn) for turn in turns])
