"""Adds up numbers, with no SDK, for componentize-py."""

import json


class WitWorld:
    def handle(self, request: str) -> str:
        envelope = json.loads(request)
        intent = envelope["request"].get("intent", {})
        total = envelope["session"]["attributes"].get("total", 0)
        total += sum(int(slot["value"]) for slot in intent.get("slots", {}).values())
        ends = intent.get("name") == "AMAZON.StopIntent"
        going = f"That makes {total}. What next?" if intent else "Welcome. What shall I add?"
        speech = {"type": "PlainText", "text": f"The total is {total}. Goodbye." if ends else going}
        response = {
            "outputSpeech": speech,
            "reprompt": None if ends else {"outputSpeech": speech},
            "shouldEndSession": ends,
        }
        return json.dumps({"version": "1.0", "sessionAttributes": {"total": total}, "response": response})
