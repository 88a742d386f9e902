"""Ray clusters on loopback. Each runs in a subprocess, since Ray keeps its settings for the life of a process."""

import json
import subprocess
import sys
from ipaddress import ip_address

LOCAL_CLUSTER = """
import json, psutil, ray
from ray._raylet import AuthenticationMode, get_authentication_mode
from entendre.cluster import ordered_map

for _ in ordered_map(int, max, [0], "local"):
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [socket for process in processes for socket in process.net_connections()]
    report = {
        "addresses": [address.ip for socket in sockets for address in (socket.laddr, socket.raddr) if address],
        "commands": [" ".join(process.cmdline()) for process in processes],
        "has_token": get_authentication_mode() == AuthenticationMode.TOKEN,
    }
print(json.dumps(report))
"""

# The head has no CPU, so every task must cross to the second node. `_isolate_cluster` leaves out Ray's API server,
# which would query cloud metadata addresses.
TWO_NODES = """
import socket, ray
from ray.cluster_utils import Cluster
from entendre.cluster import _isolate_cluster, ordered_map

def work(node_id, item):
    return node_id, item * item

with socket.create_server(("127.0.0.1", 0)) as reserved:
    port = reserved.getsockname()[1]
with _isolate_cluster():
    cluster = Cluster()
    options = {"node_ip_address": "127.0.0.1", "object_store_memory": 100 * 2**20, "include_dashboard": False}
    cluster.add_node(num_cpus=0, ray_client_server_port=port, **options)
    second = cluster.add_node(num_cpus=1, **options)
    for address in (cluster.address, f"ray://127.0.0.1:{port}"):
        results = list(ordered_map(lambda: ray.get_runtime_context().get_node_id(), work, range(5), address))
        assert results == [(second.node_id, item * item) for item in range(5)], results
        print("mapped")
    cluster.shutdown()
"""


def test_a_local_cluster_is_on_loopback_with_a_token_and_no_api_server(on_loopback):
    report = json.loads(subprocess.check_output([sys.executable, "-c", LOCAL_CLUSTER], env=on_loopback))
    addresses = {ip_address(address.removeprefix("::ffff:")) for address in report["addresses"]}
    assert addresses
    assert all(address.is_loopback for address in addresses), addresses
    assert any("gcs_server" in command for command in report["commands"])
    assert not any("dashboard.py" in command for command in report["commands"])
    assert report["has_token"]


def test_work_reaches_a_second_node_directly_and_through_the_client(on_loopback):
    output = subprocess.check_output([sys.executable, "-c", TWO_NODES], env=on_loopback, text=True)
    assert output.split().count("mapped") == 2
