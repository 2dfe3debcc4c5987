"""The number quiz of `../rust`, on the same WIT imports, through componentize-py's bindings."""

import json
import random
from dataclasses import asdict, dataclass
from typing import Any

import wit_world
from wit_world.imports import clock, dynamodb, i18n

type Json = dict[str, Any]

TABLE = "Scores"
ROUNDS = 3
DAY_SECONDS = 24 * 3600
NEW_PLAYER = {"best": 0, "played": 0, "streak": 0, "lastDay": 0}


@dataclass
class Game:
    """What is kept between turns."""

    hard: bool
    round: int
    score: int
    a: int
    b: int
    answer: int


class WitWorld(wit_world.WitWorld):
    def handle(self, request: str) -> str:
        return json.dumps({"version": "1.0", **Turn(json.loads(request)).respond()})


class Turn:
    def __init__(self, envelope: Json) -> None:
        self.request: Json = envelope["request"]
        self.key = {"id": {"S": envelope["context"]["System"]["user"]["userId"]}}
        attributes = envelope.get("session", {}).get("attributes")
        self.game = Game(**attributes) if attributes else None

    def respond(self) -> Json:
        match self.request.get("intent", {}).get("name", self.request["type"]), self.game:
            case "LaunchRequest", _:
                return self.welcome()
            case ("StartIntent", _) | ("AMAZON.YesIntent", None):
                return self.ask(self.t("START"), new_round(self.slot("level") == "hard", 1, 0))
            case "AnswerIntent", Game() as game:
                return self.answer(game)
            case ("AMAZON.StopIntent" | "AMAZON.CancelIntent", _) | ("AMAZON.NoIntent", None):
                return say(self.t("GOODBYE"))
            case _ if "intent" not in self.request:
                return {"response": {}}
            case _, Game() as game:
                return self.ask(self.t("HELP"), game)
        return say(self.t("HELP"), question=self.t("READY"))

    def welcome(self) -> Json:
        stored = self.load()
        speech = self.t("WELCOME_BACK", count=stored.get("best", 0)) if stored else self.t("WELCOME")
        player = NEW_PLAYER | stored
        today = (clock.now() // 1000 + clock.utc_offset()) // DAY_SECONDS
        if player["lastDay"] != today:
            player |= {"streak": player["streak"] + 1 if player["lastDay"] == today - 1 else 1, "lastDay": today}
            self.save(player)
        if player["streak"] > 1:
            speech += " " + self.t("STREAK", count=player["streak"])
        return say(speech, question=self.t("READY"))

    def answer(self, game: Game) -> Json:
        guess = self.slot("n")
        if not guess.isdecimal():
            return self.ask(self.t("NOT_A_NUMBER"), game)
        right = int(guess) == game.answer
        score = game.score + right
        verdict = self.t("RIGHT", count=score) if right else self.t("WRONG", answer=game.answer)
        print(f"round {game.round}: score is now {score}")
        if game.round < ROUNDS:
            return self.ask(verdict, new_round(game.hard, game.round + 1, score))
        player = NEW_PLAYER | self.load()
        self.save(player | {"best": max(player["best"], score), "played": player["played"] + 1})
        result = self.t("RESULT", count=score)
        envelope = say(f"{verdict} {result}")
        envelope["response"]["card"] = {"type": "Simple", "title": self.t("TITLE"), "content": result}
        return envelope

    def ask(self, lead: str, game: Game) -> Json:
        return say(lead, question=self.t("QUESTION", a=game.a, b=game.b)) | {"sessionAttributes": asdict(game)}

    def t(self, key: str, **options: int) -> str:
        return i18n.translate(self.request["locale"], key, json.dumps(options))

    def slot(self, name: str) -> str:
        """What the slot resolved to, or else what was said."""
        slot = self.request["intent"].get("slots", {}).get(name, {})
        authorities = slot.get("resolutions", {}).get("resolutionsPerAuthority", [])
        names = [match["value"]["name"] for authority in authorities for match in authority.get("values", [])]
        return str(names[0] if names else slot.get("value", ""))

    def load(self) -> dict[str, int]:
        item = json.loads(dynamodb.call("GetItem", json.dumps({"TableName": TABLE, "Key": self.key}))).get("Item")
        return {name: int(value["N"]) for name, value in item["attributes"]["M"].items()} if item else {}

    def save(self, player: dict[str, int]) -> None:
        attributes = {"M": {name: {"N": str(value)} for name, value in player.items()}}
        dynamodb.call("PutItem", json.dumps({"TableName": TABLE, "Item": {**self.key, "attributes": attributes}}))


def new_round(hard: bool, number: int, score: int) -> Game:
    a, b = (random.randint(11, 19) if hard else random.randint(1, 9) for _ in range(2))
    return Game(hard, number, score, a, b, a + b)


def say(text: str, question: str | None = None) -> Json:
    """With a question, the session stays open."""

    def speech(words: str) -> Json:
        return {"outputSpeech": {"type": "PlainText", "text": words}}

    if question is None:
        return {"response": speech(text) | {"shouldEndSession": True}}
    return {"response": speech(f"{text} {question}") | {"reprompt": speech(question), "shouldEndSession": False}}
