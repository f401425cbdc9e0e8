# Gemini CLI. Its version is pinned in adapters/gemini/adapter.toml.
ARG BASE
ARG PACKAGES
FROM ${PACKAGES} AS packages
FROM ${BASE}
LABEL org.opencontainers.image.title="Gemini CLI" org.opencontainers.image.licenses="Apache-2.0"
COPY --from=packages /opt/agent /opt/agent
