# /opt/keeper: the keeper with a Python of its own. Mounted into any image, it needs nothing from that image.
ARG BASE
FROM ${BASE} AS work
COPY . /opt/keeper
RUN sh /opt/keeper/relocate.sh

FROM scratch
COPY --from=work /opt/keeper /opt/keeper
