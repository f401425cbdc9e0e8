# The images of compose.yaml, built from the root of a clone. Certificates and pip's settings are mounted, never copied.
ARG DEBIAN=debian:trixie-slim

FROM ${DEBIAN} AS system
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8
ARG DEBIAN_MIRROR
RUN --mount=source=images/apt,target=/tmp/apt,rw --mount=type=secret,id=ca,target=/tmp/apt/host/ca.crt \
    sh /tmp/apt/apt.sh ca-certificates git openssl python3

FROM system AS installer
ARG DEBIAN_MIRROR
RUN --mount=source=images/apt,target=/tmp/apt,rw --mount=type=secret,id=ca,target=/tmp/apt/host/ca.crt \
    sh /tmp/apt/apt.sh python3-pip
COPY images/runner/mirrored.sh /

FROM installer AS llama
ARG CONDA_MIRROR
RUN --mount=source=images/packages,target=/tmp/packages --mount=type=secret,id=ca --mount=type=secret,id=pip \
    sh /mirrored.sh python3 -I /tmp/packages/install.py /opt/llama /opt/llama \
    '{"conda": ["llama.cpp ==9222 cpu_*"], "pip": [], "npm": []}' "$CONDA_MIRROR"

FROM system AS model
COPY --from=llama /opt/llama /opt/llama
ENV PATH=/opt/llama/runtime/bin:$PATH

FROM installer AS dependencies
RUN --mount=source=runner/trialbox/bundle/requirements.lock,target=/tmp/lock \
    --mount=type=secret,id=ca --mount=type=secret,id=pip \
    python3 -m venv --without-pip /opt/trialbox \
 && sh /mirrored.sh pip --python /opt/trialbox install --no-deps --require-hashes --only-binary :all: -r /tmp/lock

FROM installer AS wheel
RUN --mount=target=/tmp/source --mount=type=secret,id=ca --mount=type=secret,id=pip \
    sh /mirrored.sh pip wheel --no-deps --wheel-dir /wheel /tmp/source

FROM system AS runner
COPY --from=dependencies /opt/trialbox /opt/trialbox
ENV PATH=/opt/trialbox/bin:$PATH HOME=/tmp
# The user's repositories are mounted under the user's own id, which git would otherwise refuse.
RUN --mount=from=wheel,source=/wheel,target=/tmp/wheel \
    pip install --no-cache-dir --no-index --no-deps /tmp/wheel/*.whl && git config --system safe.directory '/input/*' \
 && git config --system --add safe.directory /input
COPY images/runner/scheduler.sh /usr/local/bin/
WORKDIR /data
CMD ["trialbox", "--help"]
