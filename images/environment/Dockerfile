# The base with a task's own packages. The host's index settings stay behind in the stage that runs pip.
ARG BASE
FROM ${BASE} AS system
LABEL dev.trialbox=stage
ARG DEBIAN_MIRROR
ARG SECURITY_MIRROR
ARG APT
COPY apt.sh /tmp/build/
COPY host/ca.crt /tmp/build/host/
RUN set -f; sh /tmp/build/apt.sh $APT && rm -r /tmp/build

FROM system AS work
ARG DEBIAN_MIRROR
ARG SECURITY_MIRROR
ARG PIP
COPY apt.sh /tmp/build/
COPY host /tmp/build/host
RUN set -f; [ -z "$PIP" ] || { \
    sh /tmp/build/apt.sh python3-pip \
 && cat /etc/ssl/certs/ca-certificates.crt >>/tmp/build/host/ca.crt \
 && PIP_CERT=/tmp/build/host/ca.crt PIP_CONFIG_FILE=/tmp/build/host/pip.conf \
    /usr/bin/python3 -m pip --python /opt/python/bin/python install --no-cache-dir $PIP; }

FROM system
RUN rm -r /opt/python
COPY --from=work /opt/python /opt/python
