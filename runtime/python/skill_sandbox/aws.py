"""Connects the real boto3 to the router, and does its slow start-up ahead of time."""

import functools
import inspect
import io
import os
import types
from collections.abc import Callable
from typing import Any

import boto3
import botocore.hooks
import botocore.regions
import botocore.session
from boto3.resources.factory import ResourceFactory
from botocore.awsrequest import AWSResponse, HeadersDict
from botocore.endpoint import Endpoint
from botocore.exceptions import EndpointConnectionError, ReadTimeoutError
from botocore.httpsession import URLLib3Session
from urllib3 import HTTPResponse
from wit_world.imports import http

from . import connection
from .unsupported import replace

REGION = "us-east-1"
# A skill on `ask_sdk.standard` makes one resource by importing the adapter, and often another of its own.
SPARES = [("resource", "dynamodb")] * 3 + [("client", "dynamodb"), ("client", "s3"), ("client", "s3")]
# Lambda's variables that have no bearing on how a client is built.
INERT_VARIABLES = ("AWS_LAMBDA_", "AWS_EXECUTION_ENV", "AWS_XRAY_", "AWS_EC2_METADATA_DISABLED")
CREDENTIALS = {"AWS_ACCESS_KEY_ID": "access_key", "AWS_SECRET_ACCESS_KEY": "secret_key", "AWS_SESSION_TOKEN": "token"}

# The outcome of a first attempt that took the short way and failed, for botocore to find when it sends it itself.
_attempted: list[http.Response | OSError] = []


def install() -> None:
    _replace_transport()
    _shorten_dynamodb_calls()
    _share_models()
    _check_hooks_quickly()
    os.environ.update(dict.fromkeys(CREDENTIALS, "unset"), AWS_DEFAULT_REGION=REGION)
    _build_spares()


def _replace_transport() -> None:
    """botocore's own connections poll their socket for `100 Continue`, and take a millisecond."""
    construct = URLLib3Session.__init__

    def remember_timeout(session: Any, *arguments: Any, **options: Any) -> None:
        construct(session, *arguments, **options)
        session.read_timeout = getattr(session._timeout, "read_timeout", session._timeout)

    def send(session: Any, request: Any) -> Any:
        outcome = _attempted.pop() if _attempted else _attempt(_message(request), session.read_timeout)
        if isinstance(outcome, TimeoutError):
            raise ReadTimeoutError(endpoint_url=request.url, error=outcome)
        if isinstance(outcome, OSError):
            raise EndpointConnectionError(endpoint_url=request.url, error=outcome)
        headers = dict(connection.with_length(outcome))
        body = io.BytesIO(outcome.body)
        raw = HTTPResponse(
            body, headers, outcome.status, preload_content=False, decode_content=False, request_method=request.method
        )
        return AWSResponse(request.url, outcome.status, headers, raw)

    replace(URLLib3Session, "__init__", remember_timeout)
    replace(URLLib3Session, "send", send)


def _message(request: Any) -> http.Request:
    body = request.body.read() if hasattr(request.body, "read") else request.body or b""
    headers = [(name, value.decode() if isinstance(value, bytes) else value) for name, value in request.headers.items()]
    return http.Request(request.method, request.url, headers, body.encode() if isinstance(body, str) else bytes(body))


def _attempt(request: http.Request, timeout: float | None) -> http.Response | OSError:
    try:
        return connection.exchange(request, timeout)
    except OSError as error:
        return error


def _shorten_dynamodb_calls() -> None:
    """A call that succeeds needs no signature and no retry state. Any other goes through all of botocore."""
    make_request = Endpoint.make_request

    def make_short_request(endpoint: Any, operation: Any, request: dict[str, Any]) -> Any:
        if endpoint._endpoint_prefix != "dynamodb" or _is_watched(endpoint._event_emitter, operation.name):
            return make_request(endpoint, operation, request)
        message = http.Request("POST", request["url"], [*request["headers"].items()], request["body"])
        outcome = _attempt(message, endpoint.http_session.read_timeout)
        if isinstance(outcome, OSError) or outcome.status != 200:
            _attempted[:] = [outcome]
            try:
                return make_request(endpoint, operation, request)
            finally:
                _attempted.clear()
        headers = HeadersDict(connection.with_length(outcome))
        response = types.SimpleNamespace(url=message.url, status_code=200, headers=headers, content=outcome.body)
        parser = endpoint._response_parser_factory.create_parser(operation.metadata["protocol"])
        parsed = parser.parse({"headers": headers, "status_code": 200, "body": outcome.body}, operation.output_shape)
        parsed["ResponseMetadata"]["RetryAttempts"] = 0
        return response, parsed

    replace(Endpoint, "make_request", make_short_request)
    # Before botocore 1.29, a client's endpoint was fixed when it was made.
    if resolver := getattr(botocore.regions, "EndpointRulesetResolver", None):
        replace(resolver, "construct_endpoint", _resolving_once(resolver.construct_endpoint))


def _resolving_once(construct: Callable[..., Any]) -> Callable[..., Any]:
    """DynamoDB's endpoint depends on a call's table only when an ARN names it."""

    def construct_endpoint(resolver: Any, operation_model: Any, call_args: Any, request_context: Any) -> Any:
        table = call_args.get("TableName") if operation_model.metadata["endpointPrefix"] == "dynamodb" else None
        if type(table) is not str or ":" in table:
            return construct(resolver, operation_model, call_args, request_context)
        if not hasattr(resolver, "table_endpoint"):
            resolver.table_endpoint = construct(resolver, operation_model, call_args, request_context)
        return resolver.table_endpoint

    return construct_endpoint


def _is_watched(events: Any, operation: str) -> bool:
    """Whether the skill has hooked one of the steps that the short way skips."""
    hooks = getattr(events, "_emitter", events)
    for step in ("request-created", "before-sign", "before-send", "before-parse", "response-received", "needs-retry"):
        event = f"{step}.dynamodb.{operation}"
        if event not in hooks._lookup_cache:
            hooks._lookup_cache[event] = hooks._handlers.prefix_search(event)
        for hook in hooks._lookup_cache[event]:
            if not getattr(hook, "__module__", "").startswith("botocore."):
                return True
    return False


def _share_models() -> None:
    """A new session would parse the services' models again, and each `Table(name)` would build a class."""
    replace(botocore.session, "create_loader", functools.cache(botocore.session.create_loader))
    load = ResourceFactory.load_from_definition

    def load_once(factory: Any, resource_name: str, single_resource_json_definition: Any, service_context: Any) -> Any:
        classes = vars(factory).setdefault("_classes", {})
        key = (resource_name, id(single_resource_json_definition), id(service_context.service_model))
        if key not in classes:
            # The context is kept too, so that no other object can take its id.
            classes[key] = (
                load(factory, resource_name, single_resource_json_definition, service_context),
                service_context,
            )
        return classes[key][0]

    replace(ResourceFactory, "load_from_definition", load_once)


def _check_hooks_quickly() -> None:
    """Each `Table(name)` registers hooks, and botocore builds a whole signature to see whether one takes `**`."""
    accepts_kwargs = botocore.hooks.accepts_kwargs

    def has_flag_or_accepts(hook: Any) -> Any:
        flags = getattr(getattr(hook, "__code__", None), "co_flags", 0)
        return flags & inspect.CO_VARKEYWORDS or accepts_kwargs(hook)

    replace(botocore.hooks, "accepts_kwargs", has_flag_or_accepts)


def _build_spares() -> None:
    """Clients for the usual arguments in the usual environment, each handed out at most once."""
    session = boto3.Session()
    spares: dict[tuple[str, str], list[Any]] = {}
    for kind, service in SPARES:
        spares.setdefault((kind, service), []).append(getattr(session, kind)(service))
    for resource in spares["resource", "dynamodb"]:
        _rehearse(resource.Table("table"))
    session.resource("s3")
    credentials = session.get_credentials()

    def with_spares(kind: str, create: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(create)
        def spare_or_new(service_name: str, *arguments: Any, **options: Any) -> Any:
            ready = spares.get((kind, service_name))
            usual = not arguments and options in ({}, {"region_name": REGION}, {"region_name": None})
            if not (ready and usual and boto3.DEFAULT_SESSION is None and _is_usual_environment()):
                return create(service_name, *arguments, **options)
            for variable, field in CREDENTIALS.items():
                setattr(credentials, field, os.environ.get(variable))
            return ready.pop()

        return spare_or_new

    replace(boto3, "client", with_spares("client", boto3.client))
    replace(boto3, "resource", with_spares("resource", boto3.resource))


def _is_usual_environment() -> bool:
    settings = {
        name for name in os.environ if name.startswith(("AWS_", "BOTO")) and not name.startswith(INERT_VARIABLES)
    }
    return (
        settings <= {*CREDENTIALS, "AWS_REGION", "AWS_DEFAULT_REGION"}
        and os.environ.get("AWS_DEFAULT_REGION") == os.environ.get("AWS_REGION") == REGION
        and "AWS_ACCESS_KEY_ID" in settings
    )


def _rehearse(table: Any) -> None:
    """Fills the caches behind the usual operations."""
    item = b'{"M": {"text": {"S": "a"}, "count": {"N": "1"}, "list": {"L": [{"BOOL": true}]}}}'
    with connection.rehearsal(b'{"Item": {"id": {"S": "a"}, "attributes": %s}}' % item):
        for _ in range(10):
            table.put_item(Item=table.get_item(Key={"id": "a"}, ConsistentRead=True)["Item"])
        table.update_item(Key={"id": "a"}, UpdateExpression="SET a = :a", ExpressionAttributeValues={":a": 1})
        table.query(KeyConditionExpression=boto3.dynamodb.conditions.Key("id").eq("a"))
        table.delete_item(Key={"id": "a"})
        table.scan()
