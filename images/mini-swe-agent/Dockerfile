# mini-swe-agent. Its version is pinned in adapters/mini-swe-agent/adapter.toml.
ARG BASE
ARG PACKAGES
FROM ${PACKAGES} AS packages
FROM ${BASE}
LABEL org.opencontainers.image.title="mini-swe-agent" org.opencontainers.image.licenses="MIT"
COPY --from=packages /opt/agent /opt/agent
