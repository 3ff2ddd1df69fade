"""The quotas of containers and batch schedulers."""

import os

import pyarrow as pa
import pytest

from netspine.backend import cgroups
from netspine.backend.cpu import CPU
from netspine.backend.memory import memory_bytes
from netspine.backend.threads import thread_count
from netspine.cli import main


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Lays out a machine with 64 cores: its groups, its mounts and their files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NETSPINE_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cgroups, "_PROCESS", tmp_path)

    def lay_out(groups, mounts, files):
        lines = [f"3 2 0:1 {place} rw shared:9 - {kind}" for place, kind in mounts.items()]
        for name, text in {"cgroup": groups, "mountinfo": "\n".join(lines), **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    cgroups.cpu_quota.cache_clear()
    yield lay_out
    cgroups.cpu_quota.cache_clear()


V2 = {"/ /": "ext4 /dev/a rw", "/ v2": "cgroup2 none rw"}


def test_the_tightest_of_nested_groups_counts(system):
    files = {
        "v2/slurm/cpu.max": "800000 100000\n",
        "v2/slurm/job/cpu.max": "250000 100000\n",
        "v2/slurm/job/step/cpu.max": "max 100000\n",
        "v2/slurm/job/memory.max": "5000000\n",
        "v2/slurm/job/step/memory.max": "max\n",
        "v2/slurm/other/memory.max": "1\n",
    }
    system("0::/slurm/job/step\n", V2, files)
    assert (thread_count(), memory_bytes(CPU)) == (3, 5_000_000)


@pytest.mark.parametrize(("root", "job"), [("/", "docker/a/job"), ("/docker/a", "job")])
def test_version_1_on_a_host_and_in_a_container(system, root, job):
    mounts = {
        f"{root} cpu": "cgroup none rw,cpu,cpuacct",
        f"{root} memory": "cgroup none rw,memory",
    }
    files = {
        "cpu/cpu.cfs_quota_us": "-1\n",
        "cpu/cpu.cfs_period_us": "100000\n",
        f"cpu/{job}/cpu.cfs_quota_us": "20000\n",
        f"cpu/{job}/cpu.cfs_period_us": "50000\n",
        "memory/memory.limit_in_bytes": "9223372036854771712\n",
        f"memory/{job}/memory.limit_in_bytes": "7000000\n",
    }
    system("3:cpuset:/\n2:cpu,cpuacct:/docker/a/job\n1:memory:/docker/a/job\n0::/\n", mounts, files)
    assert (thread_count(), memory_bytes(CPU)) == (1, 7_000_000)


def test_a_system_without_groups_has_no_limits(system):
    assert (thread_count(), cgroups.memory_limit()) == (64, None)


def test_the_command_line_holds_arrow_to_the_quota(system, monkeypatch):
    system("0::/\n", V2, {"v2/cpu.max": "200000 100000\n"})
    usual = pa.cpu_count()
    pa.set_cpu_count(8)
    with pytest.raises(SystemExit):
        main(["--version"])
    held = pa.cpu_count()
    pa.set_cpu_count(usual)
    assert held == 2
    monkeypatch.setenv("NETSPINE_THREADS", "5")
    assert thread_count() == 5
