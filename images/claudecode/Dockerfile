# Claude Code. Its version is pinned in adapters/claudecode/adapter.toml.
ARG BASE
ARG PACKAGES
FROM ${PACKAGES} AS packages
FROM ${BASE}
LABEL org.opencontainers.image.title="Claude Code" org.opencontainers.image.licenses="LicenseRef-Anthropic-terms"
COPY --from=packages /opt/agent /opt/agent
