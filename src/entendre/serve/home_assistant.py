"""Following the entities, areas and floors of a Home Assistant instance, over its WebSocket API."""

import itertools
import json
import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any
from urllib.parse import urlsplit

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from entendre.errors import EntendreError, InputError
from entendre.serve.home import Home

_REQUEST_TIMEOUT_S = 30.0
_DEBOUNCE_S = 0.5  # one change fires several events, and an entity's state follows its registry entry
_POLL_INTERVAL_S = 60.0  # an entity that is not in the registry changes without a registry event
_RECONNECT_INTERVAL_S = 5.0
_MAX_MESSAGE_BYTES = 2**27
_REGISTRIES = ("area", "device", "entity", "floor")
_CONNECTION_ERRORS = (OSError, WebSocketException, ValueError, KeyError, TypeError)  # the last three: not its protocol

_log = logging.getLogger(__name__)


class HomeAssistantClient:
    """One authenticated connection. It only reads."""

    def __init__(self, url: str, token: str) -> None:
        parts = urlsplit(url)
        scheme = "wss" if parts.scheme == "https" else "ws"
        address = f"{scheme}://{parts.netloc}{parts.path.rstrip('/')}/api/websocket"
        self._socket = connect(address, max_size=_MAX_MESSAGE_BYTES, proxy=None).__enter__()
        self._message_ids = itertools.count(1)
        self._has_changes = False
        try:
            self._receive(_REQUEST_TIMEOUT_S)
            self._socket.send(json.dumps({"type": "auth", "access_token": token}))
            if self._receive(_REQUEST_TIMEOUT_S)["type"] != "auth_ok":
                raise InputError("the token was refused; create a long-lived access token in your profile")
            for registry in _REGISTRIES:
                self._request("subscribe_events", event_type=f"{registry}_registry_updated")
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._socket.close()

    def fetch_home(self) -> Home:
        self._has_changes = False
        exposure = self._request("homeassistant/expose_entity/list")["exposed_entities"]
        exposed_ids = sorted(entity_id for entity_id, own in exposure.items() if own.get("conversation"))
        states = {state["entity_id"]: state for state in self._request("get_states")}
        satellite_ids = [entity_id for entity_id in states if entity_id.startswith("assist_satellite.")]
        return Home.from_registries(
            states=[states[entity_id] for entity_id in exposed_ids if entity_id in states],
            entities=self._request("config/entity_registry/get_entries", entity_ids=exposed_ids + satellite_ids),
            devices=self._request("config/device_registry/list"),
            areas=self._request("config/area_registry/list"),
            floors=self._request("config/floor_registry/list"),
        )

    def wait_for_changes(self) -> None:
        """Return shortly after a registry event, or after `_POLL_INTERVAL_S` without one."""
        with suppress(TimeoutError):
            if not self._has_changes:
                self._receive(_POLL_INTERVAL_S)
        time.sleep(_DEBOUNCE_S)
        with suppress(TimeoutError):
            while True:
                self._receive(0)

    def _request(self, command: str, **fields: Any) -> Any:
        message_id = next(self._message_ids)
        self._socket.send(json.dumps({"id": message_id, "type": command, **fields}))
        while (message := self._receive(_REQUEST_TIMEOUT_S))["id"] != message_id:
            self._has_changes = True  # only events arrive unrequested
        if not message["success"]:
            raise InputError(f"{command}: {message['error']['message']}; the token must be an administrator's")
        return message["result"]

    def _receive(self, timeout_s: float) -> Any:
        return json.loads(self._socket.recv(timeout_s))


class HomeWatcher:
    """Calls `on_change` with the home before it returns, and from a thread of its own whenever the home changes."""

    def __init__(self, url: str, token: str, on_change: Callable[[Home], None]) -> None:
        self._url, self._token, self._on_change = url, token, on_change
        self._home: Home | None = None
        self._stopped = threading.Event()
        try:
            with closing(HomeAssistantClient(url, token)) as self._client:
                self._refresh()
        except _CONNECTION_ERRORS as error:
            raise InputError(f"cannot read Home Assistant at {url}: {error}") from error
        threading.Thread(target=self._watch, name="home-assistant", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self._client.close()

    def _refresh(self) -> None:
        if (home := self._client.fetch_home()) != self._home:
            self._on_change(home)
            self._home = home
            counts = (len(home.lists[name]) for name in ("name", "area", "floor"))
            _log.info("Home Assistant has %d names of entities, %d of areas and %d of floors", *counts)

    def _watch(self) -> None:
        is_reported = False  # an outage is logged once
        while not self._stopped.is_set():
            try:
                with closing(HomeAssistantClient(self._url, self._token)) as self._client:
                    while not self._stopped.is_set():
                        self._refresh()
                        is_reported = False
                        self._client.wait_for_changes()
            except (*_CONNECTION_ERRORS, EntendreError) as error:
                if not (is_reported or self._stopped.is_set()):
                    _log.warning("Cannot read Home Assistant (%s); retrying, with the last names in use", error)
                is_reported = True
                self._stopped.wait(_RECONNECT_INTERVAL_S)
