"""What can be shown about ``docker/`` without a container engine.

The manifests' structure is tested always. ``make containers`` also lints them, replays the
Dockerfile on the host's ``/usr`` and runs the result under bubblewrap, where the root is read-only,
the uid has no account and the only network is a loopback of its own. ``make gpu-images`` resolves
the GPU targets.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer
import yaml

import netspine as ns
from netspine.cli import application

ROOT = Path(__file__).parents[1]
DOCKER = ROOT / "docker"
MANUAL = ROOT / "docs" / "containers.md"
UID = 54321
SYSTEM_PATH = "/usr/bin:/bin"


def text(path):
    return path.read_text(encoding="utf-8").replace("\\\n", " ")


@dataclass
class Target:
    """What the Dockerfile says about one target, through all of its parents."""

    env: dict = field(default_factory=lambda: {"PATH": SYSTEM_PATH})
    args: dict = field(default_factory=dict)
    steps: list = field(default_factory=list)
    entrypoint: list = field(default_factory=list)
    cmd: list = field(default_factory=list)
    workdir: str = "/"
    user: str = "0:0"


def target(name):
    stages = re.findall(
        r"^FROM (\S+) AS (\S+)\n(.*?)(?=^FROM|\Z)", text(DOCKER / "Dockerfile"), re.M | re.S
    )
    ((parent, _, body),) = (stage for stage in stages if stage[1] == name)
    result = Target() if ":" in parent else target(parent)
    for word, rest in re.findall(r"^([^#\s]+) (.*)", body, re.M):
        if word in ("ENV", "ARG"):
            pairs = shlex.split(rest.replace("$PATH", result.env["PATH"]))
            (result.env if word == "ENV" else result.args).update(p.split("=", 1) for p in pairs)
        elif word == "RUN":
            result.steps.append(rest.removeprefix("--mount=type=bind,target=/src "))
        elif word in ("ENTRYPOINT", "CMD"):
            setattr(result, word.lower(), json.loads(rest))
        else:
            assert word in ("WORKDIR", "USER"), f"the replay knows no {word}"
            setattr(result, word.lower(), rest)
    return result


def services():
    """The Compose file's services, with its variables filled in."""
    given = {"DATA": "/data", "OWNER": f"{UID}:{UID}"}
    filled = re.sub(
        r"\$\{(\w+)(?::-([^}]*)|:\?[^}]*)?\}",
        lambda match: match[2] or given[match[1]],
        text(DOCKER / "compose.yaml"),
    )
    result = yaml.safe_load(filled)["services"]
    for service in result.values():
        if isinstance(service["command"], str):
            service["command"] = shlex.split(service["command"])
    return result


def job():
    """The Job's spec, its pod's and its container's."""
    spec = yaml.safe_load(text(DOCKER / "job.yaml"))["spec"]
    (container,) = spec["template"]["spec"]["containers"]
    return spec, spec["template"]["spec"], container


def documented_commands():
    for path in (MANUAL, DOCKER / "slurm.sh"):
        for rest in re.findall(r"sbatch .*\.sif (.*)", text(path)):
            yield ["netspine", "extract", *shlex.split(rest)]
    for line in re.findall(r"^(?:docker|apptainer) run .* (netspine .*)", text(MANUAL), re.M):
        yield shlex.split(line, comments=True)


@pytest.mark.parametrize(
    "command",
    [services()["extract"]["command"], job()[2]["args"], *documented_commands()],
    ids=" ".join,
)
def test_netspine_commands_parse(command):
    program, name, *arguments = command
    parsed = typer.main.get_command(application()).commands[name].make_context(name, arguments)
    assert program == "netspine"
    assert not parsed.args


@pytest.mark.parametrize("name", ["cpu", "cu12", "cu13"])
def test_targets_share_an_entry_point_and_do_not_run_as_root(name):
    image = target(name)
    assert image.steps == [f"sh /src/docker/install.sh {name}"]
    assert image.user == "{runAsUser}:{runAsGroup}".format(**job()[1]["securityContext"])
    assert image.entrypoint[0] in text(DOCKER / "slurm.sh")
    assert ("NVIDIA_DRIVER_CAPABILITIES" in image.env) == (name != "cpu")


def test_compose_publishes_only_on_loopback():
    ports = [port for service in services().values() for port in service.get("ports", [])]
    assert ports == ["127.0.0.1:8786:8786"]
    assert {service.get("network_mode") for service in services().values()} <= {None, "none"}


@pytest.mark.parametrize("name", services())
def test_compose_services_are_confined_and_share_a_key(name):
    service = services()[name]
    assert service["read_only"]
    assert service["cap_drop"] == ["ALL"]
    assert service["user"] == f"{UID}:{UID}"
    assert service["environment"]["NETSPINE_TLS"] == services()["keys"]["command"][1]
    assert "entrypoint" not in service


def test_the_job_is_confined_and_does_not_retry_bad_input():
    spec, pod, container = job()
    assert pod["securityContext"]["runAsNonRoot"]
    assert container["securityContext"]["readOnlyRootFilesystem"]
    assert not {"command", "ports"} & set(container)
    (rule,) = (rule for rule in spec["podFailurePolicy"]["rules"] if rule["action"] == "FailJob")
    assert rule["onExitCodes"]["values"] == [2]
    assert rule["onExitCodes"]["containerName"] == container["name"]
    assert pod["restartPolicy"] == "Never"  # or Kubernetes refuses the policy


def test_the_job_names_only_paths_on_its_volumes():
    _, pod, container = job()
    mounts = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
    assert set(mounts) == {volume["name"] for volume in pod["volumes"]}
    folders = set(re.findall(r"(?:^|[ =])(/\w+)", " ".join(container["args"])))
    assert folders | {"/tmp"} == set(mounts.values())


@pytest.mark.containers
@pytest.mark.parametrize(
    "command",
    [
        "hadolint Dockerfile",
        "shellcheck *.sh",
        "check-jsonschema --builtin-schema vendor.compose-spec compose.yaml",
        "kubernetes-validate --strict job.yaml",
    ],
)
def test_linters_pass(command):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(command, shell=True, cwd=DOCKER, env=os.environ | {"PATH": path})
    assert done.returncode == 0


def sandbox(*options, env):
    """Run a command in a root that holds only the host's system programs and the given mounts."""
    command = ["bwrap", "--die-with-parent", "--unshare-pid", "--proc", "/proc", "--dev", "/dev"]
    for folder in ("/usr", "/bin", "/lib", "/lib64"):
        command += ["--ro-bind-try", folder, folder]
    return subprocess.run(
        [*command, *options], env=env, capture_output=True, text=True, timeout=600
    )


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def replay(name, folder, options="", **args):
    """Run a target's steps on the files that .dockerignore admits. `folder`/opt is the result."""
    image = target(name)
    (folder / "opt").mkdir()
    mounts = ["--bind", folder / "opt", "/opt", "--ro-bind", "/etc", "/etc", "--tmpfs", "/tmp"]
    for pattern in re.findall(r"^!(.*)", text(ROOT / ".dockerignore"), re.M):
        for path in ROOT.glob(pattern):
            mounts += ["--ro-bind", path, "/src" / path.relative_to(ROOT)]
    resolver = Path("/etc/resolv.conf").resolve()  # often a link into /run
    mounts += ["--ro-bind-try", resolver, resolver]
    script = f"{' && '.join(image.steps)} {options}"
    return sandbox(*mounts, "sh", "-c", script, env=os.environ | image.env | image.args | args)


@pytest.fixture(scope="module")
def built():
    with tempfile.TemporaryDirectory() as name:  # half a gigabyte, which pytest would keep
        folder = Path(name)
        succeeded(replay("cpu", folder))
        (folder / "etc").mkdir()
        (folder / "etc" / "passwd").write_text("root:x:0:0::/root:/bin/sh\n")
        (folder / "etc" / "hosts").write_text("127.0.0.1 localhost scheduler\n")
        shutil.copy("/etc/ld.so.cache", folder / "etc")
        shutil.copytree("/etc/ssl", folder / "etc/ssl", ignore=lambda *_: ["certs", "private"])
        yield folder


@pytest.fixture(scope="module")
def edges():
    random = np.random.default_rng(0)
    source, target = np.triu_indices(60, 1)
    weight = np.ceil(random.pareto(1.0, len(source)))
    return pd.DataFrame({"source": source, "target": target, "weight": weight})


def pairs(frame):
    return sorted(map(sorted, frame[["source", "target"]].to_numpy().tolist()))


def assert_is_the_backbone(path, edges):
    expected = pairs(ns.disparity(edges).keep().to_pandas())
    assert 0 < len(expected) < len(edges)
    assert pairs(pd.read_parquet(path)) == expected


@pytest.fixture(scope="module")
def volume(tmp_path_factory, edges):
    """One data folder for all runs, so that they share its kernel cache."""
    folder = tmp_path_factory.mktemp("data")
    folder.chmod(0o777)
    edges.to_parquet(folder / "edges.parquet")
    return folder


@pytest.fixture
def run(built, volume):
    """Like ``docker run --read-only --user 54321 --network none --volume ...:/data``."""
    image = target("cpu")

    def run(*command, writable=("/tmp",), mounts=(), entrypoint=image.entrypoint, **env):
        options = ["--unshare-net", "--unshare-uts", "--hostname", "localhost", *mounts]
        options += ["--ro-bind", built / "opt", "/opt", "--ro-bind", built / "etc", "/etc"]
        options += ["--bind", volume, image.workdir, "--chdir", image.workdir]
        for folder in writable:
            options += ["--perms", "1777", "--tmpfs", folder]
        options += ["--remount-ro", "/", "--remount-ro", "/dev"]
        if os.getuid() == 0:
            options += ["setpriv", f"--reuid={UID}", f"--regid={UID}", "--clear-groups"]
        else:
            options += ["--unshare-user", "--uid", str(UID), "--gid", str(UID)]
        command = [*entrypoint, *(command or image.cmd)]
        return sandbox(*options, *command, env=image.env | {"HOME": "/"} | env)

    return run


def settings(done):
    return dict(line.split("=", 1) for line in succeeded(done).stdout.splitlines())


@pytest.mark.containers
class TestEntryPoint:
    def test_the_sandbox_is_as_hostile_as_it_claims(self, run):
        script = "id -u; id -un >/dev/null || echo nameless; find / /opt /usr -xdev -writable"
        lines = run("sh", "-c", script + " -type d", entrypoint=()).stdout.split()
        assert lines[:2] == [str(UID), "nameless"]
        assert set(lines[2:]) == {"/data", "/tmp"}

    def test_the_default_command_is_help(self, run):
        assert "extract" in succeeded(run()).stdout

    def test_kernels_compile_once(self, run):
        env = {"NETSPINE_CACHE": "/data", "NUMBA_DEBUG_CACHE": "1"}
        first, second = (succeeded(run("netspine", "doctor", **env)).stdout for _ in range(2))
        assert f"data saved to '/data/.netspine-{UID}/" in first
        assert "data loaded" in second
        assert "data saved" not in second

    def test_it_works_with_nowhere_to_write(self, run):
        done = succeeded(run("netspine", "doctor", writable=()))
        assert "ok " in done.stdout
        assert "set NETSPINE_CACHE" in done.stderr

    def test_without_tmp_it_uses_shared_memory(self, run):
        env = settings(run("env", writable=["/dev/shm"], TMPDIR="/gone", CUPY_CACHE_DIR="/gone"))
        for name in ("NUMBA_CACHE_DIR", "CUPY_CACHE_DIR", "HOME", "TMPDIR"):
            assert env[name].startswith(f"/dev/shm/.netspine-{UID}")

    def test_usable_settings_are_kept(self, run):
        given = dict.fromkeys(["NUMBA_CACHE_DIR", "CUPY_CACHE_DIR", "HOME", "TMPDIR"], "/tmp")
        assert given.items() <= settings(run("env", **given)).items()

    @pytest.mark.parametrize("prepare", ["mkdir -m 777", "mkdir -m 700 /tmp/x; ln -s /tmp/x"])
    def test_a_cache_that_is_not_private_is_passed_over(self, run, prepare):
        script = f"{prepare} /tmp/.netspine-{UID}; entrypoint env"
        done = run("sh", "-c", script, entrypoint=(), writable=["/tmp", "/var/tmp"])
        assert settings(done)["NUMBA_CACHE_DIR"].startswith("/var/tmp/")
        assert "not a private" in done.stderr

    def test_keys_are_private_and_kept(self, run):
        script = (
            "make-keys k; cp k/key.pem old; make-keys k; cmp k/key.pem old; stat -c %a k k/key*"
        )
        assert succeeded(run("sh", "-ec", f"cd /tmp; {script}")).stdout.split() == ["700", "600"]
        refused = run("make-keys", "/tmp")
        assert refused.returncode == 2
        assert "mode 700" in refused.stderr

    def test_the_job_s_command(self, run, volume, edges):
        container = job()[2]
        env = {entry["name"]: entry["value"] for entry in container["env"]}
        succeeded(run(*container["args"], writable=["/tmp", "/scratch"], **env))
        assert_is_the_backbone(volume / "backbone.parquet", edges)
        assert json.loads((volume / "summary.json").read_text())


#: Prints whether the scheduler answers each kind of caller, and the status of two HTTP pages.
CALLERS = """
import asyncio, http.client, json, ssl
from distributed.core import rpc

async def identity(scheme, context):
    settings = {"ssl_context": context}
    async with rpc(f"{scheme}://scheduler:8786", timeout=1, connection_args=settings) as scheduler:
        return await scheduler.identity()

def answer(scheme, context=None):
    try:
        return asyncio.run(identity(scheme, context))
    except Exception:
        return None

def caller(keys=None):
    context = ssl.create_default_context(cafile="/data/.netspine-keys/cert.pem")
    context.check_hostname = False
    if keys:
        context.load_cert_chain(f"{keys}/cert.pem", f"{keys}/key.pem")
    return context

def status(page):
    connection = http.client.HTTPConnection("127.0.0.1", owner["services"]["dashboard"])
    connection.request("GET", page)
    return connection.getresponse().status

owner = answer("tls", caller("/data/.netspine-keys"))
print(json.dumps({
    "right key": bool(owner),
    "other key": bool(answer("tls", caller("/tmp/other"))),
    "no key": bool(answer("tls", caller())),
    "no TLS": bool(answer("tcp")),
    "pages": [status("/health"), status("/info/main/logs.html")],
}))
"""


@pytest.mark.containers
def test_the_compose_cluster_serves_only_holders_of_its_key(run, volume, edges):
    def start(name):
        service = services()[name]
        pairs = (f"{key}={value}" for key, value in service["environment"].items())
        return shlex.join(["env", *pairs, "entrypoint", *service["command"]])

    script = f"""
        {start("keys")}
        {start("scheduler")} &
        {start("worker")} &
        {start("extract")} >&2
        make-keys /tmp/other
        entrypoint python -c "$0"
    """
    done = run("sh", "-ec", script, CALLERS, entrypoint=(), writable=["/tmp", "/dev/shm"])
    assert json.loads(succeeded(done).stdout) == {
        "right key": True,
        "other key": False,
        "no key": False,
        "no TLS": False,
        "pages": [200, 404],
    }
    assert_is_the_backbone(volume / "backbone", edges)


#: Stand-ins. The sandbox is already the container, and the job has one task.
APPTAINER = 'while [ "$1" != netspine.sif ]; do shift; done; shift; exec "$@"'
SRUN = 'while [ "$1" != apptainer ]; do shift; done; exec "$@"'


@pytest.fixture
def sbatch(run, volume, tmp_path):
    def sbatch(*arguments, srun=SRUN):
        for name, body in [("apptainer", APPTAINER), ("srun", srun)]:
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        tmp_path.chmod(0o755)
        done = run(
            *("/slurm.sh", "netspine.sif", *arguments),
            entrypoint=(),
            writable=["/tmp", "/dev/shm"],
            mounts=["--ro-bind", tmp_path, "/site", "--ro-bind", DOCKER / "slurm.sh", "/slurm.sh"],
            PATH=f"/site:{target('cpu').env['PATH']}",
            SLURM_NTASKS="1",
            SLURM_MEM_PER_CPU="4096",
        )
        assert not list(volume.glob(".netspine-job-*")), "the job's key was left behind"
        return done

    return sbatch


@pytest.mark.containers
class TestSlurm:
    def test_a_job_listens_only_with_tls(self, sbatch, volume, edges):
        done = succeeded(sbatch("edges.parquet", "-o", "two words", "--memory-limit", "1GB"))
        listeners = re.findall(r"(Scheduler|Nanny|worker) at:\s+'?(\w+)://", done.stderr)
        assert set(listeners) == {("Scheduler", "tls"), ("Nanny", "tls"), ("worker", "tls")}
        assert_is_the_backbone(volume / "two words", edges)

    def test_a_job_ends_when_its_workers_do(self, sbatch):
        done = sbatch("edges.parquet", "-o", "unused", srun="exit 1")
        assert done.returncode == 1
        assert "the workers stopped" in done.stderr

    def test_a_job_cleans_up_at_its_time_limit(self, sbatch):
        done = sbatch("edges.parquet", "-o", "unused", srun="kill $PPID; exec sleep 60")
        assert done.returncode == 143


@pytest.mark.containers
@pytest.mark.parametrize(("name", "rapids"), [("cpu", "1"), ("cu13", "yes")])
def test_an_unclear_build_argument_is_refused(tmp_path, name, rapids):
    done = replay(name, tmp_path, "--dry-run", RAPIDS=rapids)
    assert done.returncode == 2
    assert "RAPIDS must be" in done.stderr


@pytest.mark.gpu_images
@pytest.mark.parametrize("rapids", ["0", "1"])
@pytest.mark.parametrize("name", ["cu12", "cu13"])
def test_gpu_targets_resolve(tmp_path, name, rapids):
    done = succeeded(replay(name, tmp_path, "--dry-run", RAPIDS=rapids))
    packages = set(re.findall(r"^ \+ ([\w-]+)==", done.stderr, re.M))
    assert {p for p in packages if p.startswith("cupy")} == {f"cupy-cuda{name[2:]}x"}
    assert {"distributed", "cuda-toolkit"} <= packages
    optional = {f"cudf-{name}", f"cugraph-{name}", f"dask-cudf-{name}", "dask-cuda"}
    assert optional & packages == (optional if rapids == "1" else set())
