# FOLDER with the packages that an adapter or a task pins. The host's registry settings stay behind in the first stage.
ARG BASE
FROM ${BASE} AS work
LABEL dev.trialbox=stage
ARG DEBIAN_MIRROR
ARG SECURITY_MIRROR
COPY apt.sh /tmp/build/
COPY host /tmp/build/host
ARG INSTALLER
RUN sh /tmp/build/apt.sh $INSTALLER && cat /etc/ssl/certs/ca-certificates.crt >>/tmp/build/host/ca.crt
ARG CONDA_MIRROR
ARG FOLDER
ARG PACKAGES
COPY install.py /tmp/build/
RUN cd /tmp/build/host && NODE_EXTRA_CA_CERTS=$PWD/ca.crt PIP_CERT=$PWD/ca.crt SSL_CERT_FILE=$PWD/ca.crt \
    npm_config_userconfig=$PWD/npmrc PIP_CONFIG_FILE=$PWD/pip.conf \
    /usr/bin/python3 -I ../install.py "$FOLDER" "$FOLDER" "$PACKAGES" "$CONDA_MIRROR"

FROM scratch
ARG FOLDER
COPY --from=work ${FOLDER} ${FOLDER}
