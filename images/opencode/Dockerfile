# OpenCode. Its version is pinned in adapters/opencode/adapter.toml.
ARG BASE
ARG PACKAGES
FROM ${PACKAGES} AS packages
FROM ${BASE}
LABEL org.opencontainers.image.title="OpenCode" org.opencontainers.image.licenses="MIT"
COPY --from=packages /opt/agent /opt/agent
