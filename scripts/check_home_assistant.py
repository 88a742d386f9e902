"""Drive Home Assistant's own Wyoming integration against `entendre serve`, with both on loopback.

Run it with Home Assistant's Python; docs/home-assistant.md has the commands. The speech is synthetic, from espeak-ng.
`--record` writes the exchange that tests/serve/test_home_assistant.py replays.
"""

import argparse
import asyncio
import json
import os
import socket
import subprocess
import tempfile
from pathlib import Path
from unittest.mock import AsyncMock, patch

import aiohttp
from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.components import conversation, http, stt
from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.const import __version__
from homeassistant.helpers import area_registry, device_registry, entity_registry, floor_registry
from homeassistant.setup import async_setup_component
from wyoming.client import AsyncTcpClient

LOOPBACK = "127.0.0.1"
# Entity id: its name and its area. Hall Lights is also what the lights of the area Hall are called.
ENTITIES = {
    "light.ceiling": ("Ceiling", "Kitchen"),
    "light.studio": ("Lamp 2", "Office"),
    "light.hall_lights": ("Hall Lights", "Hall"),
    "light.sconce": ("Sconce", "Hall"),
    "light.private": ("Private Lamp", "Office"),
    "lock.back": ("Back Door", "Kitchen"),
}
# What is said, whether the kitchen's satellite hears it, and the entities that must be switched.
CASES = [
    ("turn on the lamp two", False, ["light.studio"]),
    ("turn on the workshop lights", False, ["light.studio"]),
    ("turn on the top floor lights", False, ["light.studio"]),
    ("turn on the hall lights", False, ["light.hall_lights"]),
    ("turn on the desk reading lamp", False, ["light.reading"]),
    ("turn off the lights", True, ["light.ceiling"]),
    ("turn off the lights", False, []),
    ("turn off the back door", True, []),
    ("turn on the private lamp", False, []),
]
CASE_AFTER_RENAMING = ("turn on the lantern", False, ["light.sconce"])


def find_free_port():
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


async def start_home_assistant(config_directory, port):
    """Only the integrations under test, without network discovery."""
    hass = core.HomeAssistant(config_directory)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    make_server, address = http.make_server, {"server_host": [LOOPBACK], "server_port": port}
    with (
        patch.object(http, "make_server", lambda hass, config, path: make_server(hass, config | address, path)),
        patch.object(http, "async_get_source_ip", AsyncMock(return_value=LOOPBACK)),
    ):
        for domain in ("homeassistant", "http", "websocket_api", "config", "wyoming"):
            if not await async_setup_component(hass, domain, {}):
                raise RuntimeError(f"the integration {domain} did not load")
    await hass.async_start()
    return hass


async def create_token(hass):
    user = await hass.auth.async_create_system_user("entendre", group_ids=["system-admin"])
    return hass.auth.async_create_access_token(await hass.auth.async_create_refresh_token(user))


def populate_home(hass, entry_id):
    """Return the ids of a satellite in the kitchen, as Home Assistant passes them to a conversation agent."""
    areas, devices, entities = (own.async_get(hass) for own in (area_registry, device_registry, entity_registry))
    floor_id = floor_registry.async_get(hass).async_create("Top Floor").floor_id
    area_ids = {name: areas.async_create(name).id for name in ("Kitchen", "Hall")}
    area_ids["Office"] = areas.async_create("Office", aliases={"Workshop"}, floor_id=floor_id).id

    def add_device(name, area):
        device = devices.async_get_or_create(config_entry_id=entry_id, identifiers={("check", name)}, name=name)
        return devices.async_update_device(device.id, area_id=area_ids[area]).id

    def add_entity(entity_id, name, area=None, **fields):
        domain, object_id = entity_id.split(".")
        entities.async_get_or_create(
            domain, "check", object_id, suggested_object_id=object_id, original_name=name, **fields
        )
        entities.async_update_entity(entity_id, area_id=area_ids.get(area))
        hass.states.async_set(entity_id, "off", {"friendly_name": name})
        async_expose_entity(
            hass, "conversation", entity_id, "private" not in entity_id and "satellite" not in entity_id
        )

    for entity_id, (name, area) in ENTITIES.items():
        add_entity(entity_id, name, area)
    add_entity("light.reading", "Reading Lamp", device_id=add_device("Desk", "Hall"), has_entity_name=True)
    add_entity("assist_satellite.kitchen", "Satellite", device_id=(device_id := add_device("Speaker", "Kitchen")))
    return {"satellite_id": "assist_satellite.kitchen", "device_id": device_id}


async def read_registries(url, token, entity_ids):
    """Home Assistant's results for the commands that `entendre serve --home-assistant` sends."""
    commands = [{"type": f"config/{name}_registry/list"} for name in ("area", "device", "floor")]
    commands += [{"type": "homeassistant/expose_entity/list"}, {"type": "get_states"}]
    commands += [{"type": "config/entity_registry/get_entries", "entity_ids": entity_ids}]
    results = {}
    async with aiohttp.ClientSession() as session, session.ws_connect(f"{url}/api/websocket") as connection:
        await connection.receive_json()
        await connection.send_json({"type": "auth", "access_token": token})
        await connection.receive_json()
        for message_id, command in enumerate(commands, 1):
            await connection.send_json({"id": message_id, **command})
            results[command["type"]] = (await connection.receive_json())["result"]
    return results


async def synthesise_chunks(text):
    speech = subprocess.check_output(["espeak-ng", "-v", "en-us", "-s", "150", "--stdout", text])
    pcm = subprocess.check_output(
        ["ffmpeg", "-v", "error", "-i", "-", "-ar", "16000", "-f", "s16le", "-"], input=speech
    )
    for start in range(0, len(pcm), 2048):
        yield pcm[start : start + 2048]


class Pipeline:
    """Speech to text and then the conversation agent, as Assist runs them, with every Wyoming event recorded."""

    def __init__(self, hass, satellite):
        self.hass, self.satellite, self.turns, self.switched = hass, satellite, [], []
        for domain, service in (("light", "turn_on"), ("light", "turn_off"), ("lock", "lock"), ("lock", "unlock")):
            hass.services.async_register(domain, service, self._record_call)

    async def _record_call(self, call):
        entity_ids = call.data["entity_id"]
        self.switched += [entity_ids] if isinstance(entity_ids, str) else entity_ids

    async def run_case(self, said, is_in_kitchen, expected):
        events, self.switched = [], []
        read_event, write_event = AsyncTcpClient.read_event, AsyncTcpClient.write_event

        async def record_read(client):
            event = await read_event(client)
            events.append({"from": "entendre", **event.to_dict()})
            return event

        async def record_write(client, event):
            if event.type != "audio-chunk" or events[-1]["type"] != "audio-chunk":  # a replay brings its own audio
                events.append({"from": "home_assistant", **event.to_dict()})
            await write_event(client, event)

        metadata = stt.SpeechMetadata("en", "wav", "pcm", 16, 16_000, 1)
        recogniser = stt.async_get_speech_to_text_entity(self.hass, "stt.entendre")
        speech = None
        with patch.multiple(AsyncTcpClient, read_event=record_read, write_event=record_write):
            if text := (await recogniser.async_process_audio_stream(metadata, synthesise_chunks(said))).text:
                origin = self.satellite if is_in_kitchen else {}
                result = await conversation.async_converse(
                    self.hass, text, None, core.Context(), "en", "conversation.entendre", **origin
                )
                speech = result.response.speech["plain"]["speech"]
        self.turns.append({"said": said, "events": events})
        is_correct = sorted(self.switched) == expected and (not text or bool(speech))
        if expected:  # the built-in agent must find the same entities in our transcript
            self.switched = []
            await conversation.async_converse(
                self.hass, text, None, core.Context(), "en", **(self.satellite if is_in_kitchen else {})
            )
            is_correct &= sorted(self.switched) == expected
        print("ok  " if is_correct else "FAIL", f"{said!r} -> {text!r} -> {speech!r} {self.switched}")
        return is_correct


async def wait_for_line(process, prefix):
    while line := (await process.stderr.readline()).decode():
        print("entendre:", line, end="")
        if line.startswith(prefix):
            return
    raise RuntimeError("entendre serve exited")


async def run_check(arguments, config_directory):
    http_port, wyoming_port = find_free_port(), find_free_port()
    hass = await start_home_assistant(config_directory, http_port)
    url, token = f"http://{LOOPBACK}:{http_port}", await create_token(hass)
    options = ["--port", "0", "--wyoming", str(wyoming_port), "--home-assistant", url]
    process = await asyncio.create_subprocess_exec(
        arguments.entendre,
        "serve",
        arguments.model,
        *options,
        stderr=subprocess.PIPE,
        env=os.environ | {"HOME_ASSISTANT_TOKEN": token},
    )
    try:
        await wait_for_line(process, "Serving")
        flow = await hass.config_entries.flow.async_init("wyoming", context={"source": "user"})
        flow = await hass.config_entries.flow.async_configure(flow["flow_id"], {"host": LOOPBACK, "port": wyoming_port})
        await hass.async_block_till_done()
        pipeline = Pipeline(hass, populate_home(hass, flow["result"].entry_id))
        await wait_for_line(process, "Home Assistant has 6")
        outcomes, stages = [], []
        for cases in (CASES, [CASE_AFTER_RENAMING]):
            if stages:
                entity_registry.async_get(hass).async_update_entity("light.sconce", aliases=["Lantern"])
                await wait_for_line(process, "Home Assistant has")
            pipeline.turns = []
            outcomes += [await pipeline.run_case(*case) for case in cases]
            registries = await read_registries(url, token, hass.states.async_entity_ids())
            stages.append({"registries": registries, "turns": pipeline.turns})
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()
        await hass.async_stop()
    if arguments.record and all(outcomes):
        arguments.record.write_text(json.dumps({"home_assistant": __version__, "stages": stages}) + "\n")
    print(f"{sum(outcomes)} of {len(outcomes)} cases pass on Home Assistant {__version__}")
    return all(outcomes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a model of Home Assistant's English sentences")
    parser.add_argument("--entendre", default="entendre", help="the path of the entendre command")
    parser.add_argument("--record", type=Path, help="the JSON file to write the exchange to")
    with tempfile.TemporaryDirectory() as config_directory:
        raise SystemExit(not asyncio.run(run_check(parser.parse_args(), config_directory)))


if __name__ == "__main__":
    main()
