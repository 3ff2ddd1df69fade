# A Dask cluster on one machine. DATA is the absolute path of a folder that OWNER can write to.
#
#   export DATA=$HOME/networks OWNER=$(id -u):$(id -g)
#   docker compose -f docker/compose.yaml up -d
#   docker compose -f docker/compose.yaml run --rm extract
#
# A scheduler runs any code sent to it, and a host's other users can reach both its loopback and
# its containers. So every connection needs the key in $DATA/.netspine-keys.
name: netspine

x-environment: &environment
  NETSPINE_CACHE: ${DATA:?set DATA to the absolute path of your data folder}
  NETSPINE_TLS: ${DATA}/.netspine-keys

x-service: &service
  image: netspine:cpu
  pull_policy: never
  user: ${OWNER:?set OWNER to your uid:gid}
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: *environment
  working_dir: ${DATA}
  volumes:
    # The same path as on the host, so that a client there names the same files.
    - {type: bind, source: "${DATA}", target: "${DATA}"}
    # On disk and not in memory, since workers spill to it.
    - {type: volume, target: /tmp}

services:
  keys:
    <<: *service
    command: [make-keys, "${DATA}/.netspine-keys"]
    network_mode: none

  scheduler:
    <<: *service
    command: [dask, scheduler, --protocol, tls, --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    ports: ["127.0.0.1:8786:8786"]
    depends_on:
      keys: {condition: service_completed_successfully}

  worker:
    <<: *service
    command: >-
      dask worker tls://scheduler:8786 --nthreads 1 --memory-limit ${WORKER_MEMORY:-4GB}
      --no-dashboard --dashboard-address 127.0.0.1:0
    environment:
      <<: *environment
      NETSPINE_THREADS: ${WORKER_THREADS:-1}
    deploy:
      replicas: ${WORKERS:-2}
    depends_on: [scheduler]

  extract:
    <<: *service
    command: >-
      netspine extract edges.parquet -o backbone --memory-limit 1GB
      --scheduler tls://scheduler:8786
    profiles: [client]
    depends_on: [worker]
