import http.client
import json
import os
import urllib.error
import urllib.parse
import urllib.request

import requests

from . import outcome

API = os.environ["API_URL"]


def with_requests(_):
    weather = requests.get(f"{API}/weather", params={"city": "São Paulo"}, timeout=2)
    moved = requests.get(f"{API}/moved")
    with requests.Session() as session:
        statuses = [session.post(f"{API}/scores", json={"n": n}).status_code for n in range(2)]
        session.get(f"{API}/login")
        cookies = session.cookies.get_dict()
    missing = requests.get(f"{API}/missing")
    return [
        [weather.json(), weather.headers["Content-Type"], weather.reason],
        [moved.text, [step.status_code for step in moved.history]],
        [statuses, cookies],
        outcome(missing.raise_for_status).replace(API, ""),
        outcome(requests.get, f"{API}/slow", timeout=0.1).partition(":")[0],
    ]


def with_urllib(_):
    with urllib.request.urlopen(f"{API}/moved") as response:
        weather = [response.status, response.url.removeprefix(API), json.load(response)]
    post = urllib.request.Request(f"{API}/scores", data=iter([b"n=", b"1"]))
    try:
        urllib.request.urlopen(f"{API}/missing")
    except urllib.error.HTTPError as error:
        missing = [str(error), error.read().decode()]
    slow = outcome(urllib.request.urlopen, f"{API}/slow", timeout=0.1)
    return [weather, urllib.request.urlopen(post).status, missing, slow]


def with_http_client(_):
    url = urllib.parse.urlsplit(API)
    connection = (http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection)(url.netloc)
    bodies = []
    for path in ("/weather", "/missing"):
        connection.request("GET", path)
        bodies.append(connection.getresponse().read().decode())
    return bodies
