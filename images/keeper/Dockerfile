# /opt/keeper: the keeper with a Python of its own. Mounted into any image, it needs nothing from that image.
ARG BASE
FROM ${BASE} AS work
LABEL dev.trialbox=stage
COPY . /opt/keeper
RUN sh /opt/keeper/relocate.sh /usr/bin/python3 /opt/keeper

FROM scratch
COPY --from=work /opt/keeper /opt/keeper
