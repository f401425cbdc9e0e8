# An ARC adapter's own dependencies. The host's registry settings and any compiler stay behind in the first stage.
ARG BASE
ARG PACKAGES
FROM ${PACKAGES} AS packages
FROM ${BASE} AS work
LABEL dev.trialbox=stage
COPY --from=packages /opt/agent /opt/agent
ARG DEBIAN_MIRROR
ARG SECURITY_MIRROR
COPY apt.sh dependencies.py /tmp/build/
COPY host /tmp/build/host
COPY app /opt/project/app
ARG BORROWED
SHELL ["bash", "-o", "pipefail", "-c"]
RUN cat /etc/ssl/certs/ca-certificates.crt >>/tmp/build/host/ca.crt \
 && install() { /opt/agent/runtime/bin/python -I /tmp/build/dependencies.py /opt/project "$BORROWED" 2>&1; } \
 && { install | tee /tmp/log \
   || { grep -Eq 'gyp ERR|Failed (building|to build)' /tmp/log && sh /tmp/build/apt.sh build-essential && install; }; } \
 && chmod -R a+rX /opt/project

FROM scratch
COPY --from=work /opt/project /opt/project
