# /opt/stock: the offline npm cache. The compiler and the host's registry settings stay behind in the first stage.
ARG BASE
ARG WEB
FROM ${WEB} AS web
FROM ${BASE} AS work
LABEL dev.trialbox=stage
ARG DEBIAN_MIRROR
ARG SECURITY_MIRROR
COPY apt.sh /tmp/build/
COPY host /tmp/build/host
RUN sh /tmp/build/apt.sh g++ make && cat /etc/ssl/certs/ca-certificates.crt >>/tmp/build/host/ca.crt
ENV NODE_EXTRA_CA_CERTS=/tmp/build/host/ca.crt npm_config_userconfig=/tmp/build/host/npmrc
COPY --from=web /opt/web /opt/web
COPY . /tmp/web
RUN mkdir /opt/stock && /opt/web/runtime/bin/node /tmp/web/stock.cjs /opt/web /opt/stock
ARG PACKAGES
RUN set -f; [ -z "$PACKAGES" ] || /opt/web/runtime/bin/node /tmp/web/stock.cjs /opt/web /opt/stock $PACKAGES

FROM scratch
COPY --from=work /opt/stock /opt/stock
