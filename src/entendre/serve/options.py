"""How a server is set up."""

import ipaddress
from dataclasses import dataclass, field
from pathlib import Path

from entendre.errors import InputError
from entendre.runtime.threads import count_usable_cpus, get_thread_limit

LOOPBACK = "127.0.0.1"
MEGABYTE = 2**20

MAX_FIELD_BYTES = MEGABYTE  # of a JSON body, a form field, or a message on a socket
MAX_PHRASES = 5000  # in all the lists of one request
MAX_PHRASE_CHARACTERS = 200  # as written, and with its numbers spelt out
MAX_JSON_DEPTH = 32


@dataclass(frozen=True)
class ServerOptions:
    host: str = LOOPBACK
    port: int = 8000  # 0 takes any free port
    token: str | None = field(default=None, repr=False)
    origins: tuple[str, ...] = ()  # other sites whose pages may call the server
    wyoming_port: int | None = None
    wyoming_host: str = LOOPBACK
    home_assistant_url: str | None = None
    home_assistant_token: str | None = field(default=None, repr=False)
    watch: tuple[Path, ...] = ()  # the domain's files and directories; a change rebuilds the served model
    workers: int = min(count_usable_cpus(), 4)  # requests that the model works on at once
    queue: int = 64  # requests that may be uploading, waiting or at work; as many sockets may be open besides
    max_upload_mb: float = 64
    max_audio_s: float = 1800
    idle_timeout_s: float = 30  # a connection is closed after the server has waited this long for its client

    def __post_init__(self) -> None:
        if not self.token and not is_loopback(self.host):
            raise InputError(f"serving on {self.host!r} needs a token: set ENTENDRE_TOKEN, or pass --token")
        if self.token and not (self.token.isascii() and self.token.isprintable() and " " not in self.token):
            raise InputError("the token must be printable ASCII without spaces, to fit in a header")
        if self.wyoming_port is None and self.wyoming_host != LOOPBACK:
            raise InputError("--expose-wyoming needs --wyoming PORT")
        if self.home_assistant_url and not self.home_assistant_url.startswith(("http://", "https://")):
            raise InputError(f"--home-assistant takes a URL such as http://HOST:8123, not {self.home_assistant_url!r}")
        if self.home_assistant_url and not self.home_assistant_token:
            raise InputError("--home-assistant needs a long-lived access token: set HOME_ASSISTANT_TOKEN")

    @property
    def model_threads(self) -> int:
        """Workers share the model's helper threads. Together they stay within the thread limit."""
        return max((get_thread_limit() or count_usable_cpus()) - self.workers, 0) + 1


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
