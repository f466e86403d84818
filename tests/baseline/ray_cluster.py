"""A two-node Ray cluster on loopback. It prints its address, kills a node on a line of input, and ends at EOF."""

import sys
from contextlib import suppress

import psutil
from ray.cluster_utils import Cluster

NODE_OPTIONS = {
    "num_cpus": 1,
    "node_ip_address": "127.0.0.1",
    "include_log_monitor": False,
    "object_store_memory": 80 << 20,
}


def build_environment(home_directory):
    """Return environment variables that keep Ray on loopback. Disabling usage statistics is not sufficient."""
    # Without this file, it asks the clouds' metadata services where it runs.
    (home_directory / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    return {
        "HOME": str(home_directory),
        "RAY_TMPDIR": str(home_directory),
        "RAY_AUTH_MODE": "token",
        # On any system, this stops it from finding its address by a socket towards a public DNS server.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        # It reports that they are off, unless it has nowhere to report to.
        "RAY_USAGE_STATS_REPORT_URL": "",
    }


def kill_node(cluster, node):
    """Kill every process of `node`. `remove_node` alone leaves workers alive long enough to return a result."""
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    for process in [raylet, *raylet.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    cluster.remove_node(node, allow_graceful=False)


def main():
    cluster = Cluster()
    try:
        health_check_config = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
        cluster.add_node(**NODE_OPTIONS, include_dashboard=False, no_monitor=True, _system_config=health_check_config)
        worker_node = cluster.add_node(**NODE_OPTIONS)
        print("address", cluster.address, flush=True)
        if sys.stdin.readline():
            kill_node(cluster, worker_node)
            print("killed", flush=True)
        sys.stdin.read()
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    main()
