# `docker compose up` prints a link to the app. See docs/compose.md, which says what the engine's socket grants.

x-build: &build
  context: .
  dockerfile: images/runner/Dockerfile
  target: runner
  secrets: [ca, pip]
  args:
    DEBIAN: ${TRIALBOX_DEBIAN_IMAGE:-debian:trixie-slim}
    DEBIAN_MIRROR: ${TRIALBOX_DEBIAN_MIRROR:-}
    CONDA_MIRROR: ${TRIALBOX_CONDA_MIRROR:-}

x-service: &service
  build: *build
  init: true
  read_only: true
  cap_drop: [ALL]
  cap_add: [DAC_OVERRIDE] # To read the user's own files.
  security_opt: [no-new-privileges]
  logging: {driver: local} # The app's log holds its token, so it goes to no collector.

x-runner: &runner
  <<: *service
  # Runners with one host name and cache path read each other's locks, so the name is shared exactly as the volume is.
  hostname: ${COMPOSE_PROJECT_NAME}-runner
  networks: [default, inside]
  secrets: [ca, pip, npm]
  env_file:
    - {path: .env, required: false}
  environment:
    DOCKER_HOST: unix:///run/docker.sock
    TRIALBOX_BACKEND: docker
    TRIALBOX_CACHE_DIR: /cache
    DASK_CONFIG: /tls
    SSL_CERT_FILE: ${SSL_CERT_FILE:+/run/secrets/ca}
    PIP_CONFIG_FILE: /run/secrets/pip
    NPM_CONFIG_USERCONFIG: /run/secrets/npm

x-given: &given
  type: bind
  read_only: true
  bind: {create_host_path: false} # A mistyped path is an error.

x-socket: &socket
  <<: *given
  source: ${DOCKER_SOCKET:-/var/run/docker.sock}
  target: /run/docker.sock

x-optional: &optional {condition: service_started, required: false}

services:
  app:
    <<: *runner
    command: [trialbox, ui, --in-container, --no-browser, --port, "${APP_PORT:-8642}"]
    ports: ["127.0.0.1:${APP_PORT:-8642}:${APP_PORT:-8642}"]
    depends_on: {model: *optional, worker: *optional} # So its runs are stopped before what they use.
    volumes:
      - *socket
      - data:/data
      - cache:/cache
      - tls:/tls:ro
      - /tmp
      - {<<: *given, source: "${INPUT_FOLDER:-./examples}", target: /input}

  model:
    <<: *service
    profiles: [model]
    build: {<<: *build, target: model}
    command: [llama-server, --model, /model.gguf, --alias, local, --host, 0.0.0.0, --port, "8080", --no-webui]
    environment: {no_proxy: "*"}
    env_file:
      - {path: model.env, required: false}
    networks: [inside]
    volumes:
      - {<<: *given, source: "${MODEL_FILE:-./model.gguf}", target: /model.gguf}
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/health')"]
      interval: 5s
      start_period: 30m

  scheduler:
    <<: *service
    profiles: [cluster]
    command: [sh, /usr/local/bin/scheduler.sh, --host, scheduler, --protocol, tls, --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    environment: {DASK_CONFIG: /tls}
    networks: [inside]
    volumes: ["tls:/tls", /tmp]
    healthcheck:
      test: [CMD, test, -e, /tls/dask.yaml]
      interval: 5s
      start_period: 1m

  worker:
    <<: *runner
    profiles: [cluster]
    command: [dask, worker, "tls://scheduler:8786", --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    scale: 2
    depends_on:
      scheduler: {condition: service_healthy}
      model: *optional
    volumes: [*socket, "cache:/cache", "tls:/tls:ro", /tmp]

networks:
  inside: {internal: true}

volumes:
  data:
  cache:
  tls:

secrets:
  ca: {file: "${SSL_CERT_FILE:-images/runner/empty}"}
  pip: {file: "${PIP_CONFIG_FILE:-images/runner/empty}"}
  npm: {file: "${NPM_CONFIG_USERCONFIG:-images/runner/empty}"}
