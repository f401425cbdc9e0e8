# Codex. Its version is pinned in adapters/codex/adapter.toml.
ARG BASE
ARG PACKAGES
FROM ${PACKAGES} AS packages
FROM ${BASE}
LABEL org.opencontainers.image.title="Codex" org.opencontainers.image.licenses="Apache-2.0"
COPY --from=packages /opt/agent /opt/agent
