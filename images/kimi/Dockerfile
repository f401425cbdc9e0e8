# Kimi Code. Its version is pinned in adapters/kimi/adapter.toml.
ARG BASE
ARG PACKAGES
FROM ${PACKAGES} AS packages
FROM ${BASE}
LABEL org.opencontainers.image.title="Kimi Code" org.opencontainers.image.licenses="MIT"
COPY --from=packages /opt/agent /opt/agent
