# docker build -f docker/Dockerfile --target cpu -t netspine:cpu .
# The targets are cpu, cu12 and cu13. The last two take --build-arg RAPIDS=1.

FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/netspine/bin:$PATH \
    PYTHONNOUSERSITE=1 \
    PYTHONUNBUFFERED=1
WORKDIR /data
ENTRYPOINT ["/opt/netspine/bin/entrypoint"]
CMD ["netspine", "--help"]

# The CUDA libraries come as wheels and the driver from the host, so no CUDA image is needed.
FROM base AS cuda
ENV NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM cuda AS cu12
ARG RAPIDS=0
RUN --mount=type=bind,target=/src sh /src/docker/install.sh cu12
USER 10001:10001

FROM cuda AS cu13
ARG RAPIDS=0
RUN --mount=type=bind,target=/src sh /src/docker/install.sh cu13
USER 10001:10001

# Last, so that it is the default.
FROM base AS cpu
RUN --mount=type=bind,target=/src sh /src/docker/install.sh cpu
USER 10001:10001
