"""How many threads to compute with."""

import math
import os
from contextlib import suppress
from pathlib import Path

THREADS_VARIABLE = "OMP_NUM_THREADS"


def get_thread_limit() -> int | None:
    """OMP_NUM_THREADS; or else the usable CPU count, if it is under the machine's. None leaves libraries' defaults."""
    requested = os.environ.get(THREADS_VARIABLE, "").partition(",")[0].strip()  # OpenMP allows a list, by nesting level
    if requested.isdecimal() and int(requested):
        return int(requested)
    cpu_count = count_usable_cpus()
    return cpu_count if cpu_count < (os.cpu_count() or 1) else None


def count_usable_cpus(root: Path = Path("/")) -> int:
    """The CPUs that this process's affinity mask and cgroup quota allow. `root` holds proc/ and sys/."""
    cpu_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(math.floor(min(cpu_count, *_read_cpu_quotas(root))), 1)  # a thread over the quota throttles all of them


def _read_cpu_quotas(root: Path) -> list[float]:
    """In CPUs, for this process's cgroup and its ancestors, under cgroup v2 and v1."""
    quotas, groups = [math.inf], {Path()}
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                groups |= {Path(name.lstrip("/")), *Path(name.lstrip("/")).parents}
    for group in groups:
        for mount, names in (("", ["cpu.max"]), ("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"])):
            with suppress(OSError, ValueError):  # no such file, or a quota of "max"
                fields = " ".join((root / "sys/fs/cgroup" / mount / group / name).read_text() for name in names)
                quota, period = map(int, fields.split())
                quotas.append(quota / period if quota > 0 else math.inf)
    return quotas
