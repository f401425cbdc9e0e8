# /opt/agent: the packages that an adapter.toml pins. The host's registry settings stay behind in the first stage.
ARG BASE
FROM ${BASE} AS work
LABEL dev.trialbox=stage
ARG DEBIAN_MIRROR
ARG SECURITY_MIRROR
COPY apt.sh /tmp/build/
COPY host /tmp/build/host
RUN sh /tmp/build/apt.sh npm
ARG NPM
COPY npm.sh /tmp/build/
RUN set -f; mkdir /opt/agent \
 && NODE_EXTRA_CA_CERTS=/tmp/build/host/ca.crt npm_config_userconfig=/tmp/build/host/npmrc \
    sh /tmp/build/npm.sh /opt/agent $NPM \
 && rm -rf /root/.npm

FROM scratch
COPY --from=work /opt/agent /opt/agent
