# An environment with a task's conda and npm packages. Node looks for modules in every folder above the workspace.
ARG BASE
ARG PACKAGES
FROM ${PACKAGES} AS packages
FROM ${BASE}
ARG SEARCH
ENV PATH=${SEARCH}
COPY --from=packages /opt/tools/runtime /opt/tools/runtime
COPY --from=packages /opt/tools/node_modules /node_modules
