import json
import os
from decimal import Decimal

import boto3
from ask_sdk_s3.adapter import S3Adapter
from boto3.dynamodb.conditions import Attr, Key
from botocore.config import Config
from botocore.exceptions import ClientError

from . import outcome

BUCKET = os.environ["BUCKET"]
scores = boto3.resource("dynamodb").Table("Scores")


def shown(value):
    """DynamoDB keeps no order among attributes or in sets."""
    return json.dumps(
        value, sort_keys=True, default=lambda odd: sorted(map(repr, odd)) if type(odd) is set else repr(odd)
    )


def dynamodb_types(_):
    item = {"player": "ann", "round": 1, "share": Decimal("0.25"), "tags": {"a", "b"}, "raw": b"\0\xff", "no": None}
    written = scores.put_item(Item={**item, "nested": {"list": [True, 2, "x"]}})
    read = scores.get_item(Key={"player": "ann", "round": 1})
    metadata = [written["ResponseMetadata"][name] for name in ("HTTPStatusCode", "RetryAttempts")]
    return [shown(read["Item"]), metadata, "Item" in scores.get_item(Key={"player": "nobody", "round": 1})]


def dynamodb_errors(_):
    key = {"player": "ann", "round": 1}
    try:
        scores.put_item(Item=key, ConditionExpression=Attr("player").not_exists())
    except scores.meta.client.exceptions.ConditionalCheckFailedException as error:
        failed = [str(error), error.response["ResponseMetadata"]["HTTPStatusCode"]]
    return [
        failed,
        outcome(scores.put_item, Item={**key, "share": 0.25}),
        outcome(scores.get_item, Kye=key).splitlines()[:2],
        outcome(scores.get_item, Key={"player": "ann"}),
    ]


def dynamodb_queries(_):
    with scores.batch_writer() as batch:
        for number in (10, 2, 3):
            batch.put_item(Item={"player": "bob", "round": number, "points": number * 2})
    updated = scores.update_item(
        Key={"player": "bob", "round": 2},
        UpdateExpression="ADD points :more",
        ExpressionAttributeValues={":more": Decimal("1.5")},
        ReturnValues="UPDATED_NEW",
    )
    scores.delete_item(Key={"player": "bob", "round": 3})
    found = scores.query(KeyConditionExpression=Key("player").eq("bob"), FilterExpression=Attr("points").gt(1))
    return shown([updated["Attributes"], found["Items"]])


def dynamodb_hooks(_):
    client = boto3.Session().client("dynamodb", config=Config(retries={"mode": "standard"}))
    signed = []
    client.meta.events.register("before-send", lambda request, **_: signed.append("Authorization" in request.headers))
    return [client.get_item(TableName="Scores", Key={"player": {"S": "x"}, "round": {"N": "1"}}).get("Item"), signed]


def s3_adapter(handler_input):
    adapter = S3Adapter(BUCKET, path_prefix="users")
    request = handler_input.request_envelope
    before = adapter.get_attributes(request)
    adapter.save_attributes(request, {"best": 7, "name": "Zoë"})
    return [before, adapter.get_attributes(request)]


def s3_client(_):
    client = boto3.client("s3", config=Config(signature_version="s3v4", s3={"addressing_style": "path"}))
    client.put_object(Bucket=BUCKET, Key="a b/ü.txt", Body=b"first\nsecond")
    lines = [line.decode() for line in client.get_object(Bucket=BUCKET, Key="a b/ü.txt")["Body"].iter_lines()]
    length = client.head_object(Bucket=BUCKET, Key="a b/ü.txt")["ContentLength"]
    client.delete_object(Bucket=BUCKET, Key="a b/ü.txt")
    try:
        client.get_object(Bucket=BUCKET, Key="a b/ü.txt")
    except ClientError as error:
        return [lines, length, type(error).__name__]


def stored_items(_):
    client = boto3.client("dynamodb")
    tables = ["Scores", os.environ["DYNAMODB_PERSISTENCE_TABLE_NAME"]]
    items = [item for table in tables for item in client.scan(TableName=table)["Items"]]
    for item in items:
        item.get("tags", {}).get("SS", []).sort()
    return sorted(shown(item) for item in items)
