"""An asyncio event loop with timers on the virtual clock. The usual one needs a pair of sockets."""

import asyncio
import time

from wit_world.imports import host

from . import unsupported


class _Selector:
    def select(self, timeout: float | None) -> list[object]:
        # With no timer left, nothing can ever wake the loop, and the case's time limit ends the wait.
        time.sleep(host.remaining_time() / 1000 + 1 if timeout is None else timeout)
        return []


class EventLoop(asyncio.BaseEventLoop):
    _selector = _Selector()

    def _process_events(self, _events: list[object]) -> None:
        pass

    def _write_to_self(self) -> None:
        pass


def install() -> None:
    for name in ("create_connection", "create_datagram_endpoint", "create_server", "getaddrinfo", "sock_connect"):
        unsupported.replace(EventLoop, name, unsupported.refusal(f"asyncio's sockets (`loop.{name}`)"))
    for name in ("subprocess_exec", "subprocess_shell"):
        unsupported.replace(EventLoop, name, unsupported.refusal(f"child processes (`loop.{name}`)"))
    unsupported.replace(vars(asyncio.events)["_get_event_loop_policy"](), "_loop_factory", EventLoop)
