# A whole site on one host. See docs/deployment.md.
#
#   docker compose --profile simulator up -d             simulated switches
#   SIGNALBOX_SITE=/etc/signalbox docker compose up -d   your own site.toml
#   docker compose run --rm cli status
name: signalbox

x-image: &image
  image: signalbox:0.2.0
  # `init` builds it.
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local

x-service: &service
  <<: *image
  restart: unless-stopped
  # Longer than the longest call to a device, so that a stop leaves no unknown outcome.
  stop_grace_period: 300s
  environment: &environment
    CARBIDE_API_METRICS_ENDPOINT: 0.0.0.0:1080
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:1080/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
    <<: &health-times
      interval: 15s
      timeout: 10s
      start_period: 2m
      start_interval: 1s

# Callers depend on what they call, which makes them stop first.
x-after-servers: &after-servers
  postgres: &healthy { condition: service_healthy }
  nats: *healthy
  migrate: &completed { condition: service_completed_successfully }
x-after-vault: &after-vault
  credential-vault: *healthy
x-after-gateways: &after-gateways
  component-manager: *healthy
  bmc-gateway: *healthy

x-site-file: &site-file
  type: bind
  source: ${SIGNALBOX_SITE:-./deploy/compose}/site.toml
  target: /etc/signalbox/site.toml
  read_only: true
  bind: { create_host_path: false }

x-base-file: &base-file
  <<: *site-file
  source: ${SIGNALBOX_BASE_FILE:-./deploy/compose/base.toml}
  target: /etc/signalbox-base.toml

# Each container sees only its own folder of those that `init` writes.
x-secrets: &secrets
  type: volume
  source: secrets
  target: /secrets
  read_only: true

services:
  init:
    <<: *image
    build: .
    command: [init, /var/lib/signalbox, --renew, --api-host, "${SIGNALBOX_API_HOST:-localhost}"]
    network_mode: none
    volumes:
      - secrets:/var/lib/signalbox

  # For `docker compose run --rm admin secrets rotate postgres /var/lib/signalbox`, which must reach the servers.
  admin:
    <<: *image
    profiles: [cli]
    environment:
      SIGNALBOX_COMMAND: docker compose run --rm admin
    volumes:
      - secrets:/var/lib/signalbox

  postgres:
    image: postgres:18-bookworm
    command:
      - postgres
      - --ssl=on
      - --ssl_cert_file=/secrets/tls.crt
      - --ssl_key_file=/secrets/tls.key
      - --hba_file=/secrets/pg_hba.conf
      - --max_connections=200
    environment:
      POSTGRES_PASSWORD_FILE: /secrets/password
    user: "999:999"
    cap_drop: [ALL]
    shm_size: 256m
    restart: unless-stopped
    stop_grace_period: 90s
    logging: *logging
    volumes:
      - postgres:/var/lib/postgresql
      - { <<: *secrets, volume: { subpath: postgres, nocopy: true } }
      - { <<: *secrets, volume: { subpath: postgres, nocopy: true }, target: /docker-entrypoint-initdb.d }
    healthcheck:
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1]
      <<: *health-times
    depends_on:
      init: *completed

  nats:
    image: nats:2.11-alpine
    # TLS and JetStream are in the file, because a reload does not keep them as flags.
    command: [nats-server, --config=server.conf, --http_port=8222]
    working_dir: /secrets
    environment:
      NATS_STORE_DIR: /data
    read_only: true
    cap_drop: [ALL]
    # Its image runs as root, and its secrets belong to another user.
    cap_add: [DAC_OVERRIDE]
    restart: unless-stopped
    logging: *logging
    ports:
      - ${SIGNALBOX_PUBLISH_ON:-127.0.0.1}:4222:4222
    volumes:
      - nats:/data
      - { <<: *secrets, volume: { subpath: nats, nocopy: true } }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      <<: *health-times
    depends_on:
      init: *completed

  migrate:
    <<: *image
    command: [migrate, --secrets, /secrets]
    volumes:
      - { <<: *secrets, volume: { subpath: migrate, nocopy: true } }
    depends_on:
      postgres: *healthy

  credential-vault:
    <<: *service
    command:
      [
        serve,
        credential-vault,
        --config,
        /etc/signalbox-base.toml,
        --config,
        /etc/signalbox/site.toml,
        --secrets,
        /secrets,
      ]
    volumes:
      - *base-file
      - *site-file
      - { <<: *secrets, volume: { subpath: credential-vault, nocopy: true } }
    depends_on: *after-servers

  bmc-gateway:
    <<: *service
    command:
      [serve, bmc-gateway, --config, /etc/signalbox-base.toml, --config, /etc/signalbox/site.toml, --secrets, /secrets]
    volumes:
      - *base-file
      - *site-file
      - { <<: *secrets, volume: { subpath: bmc-gateway, nocopy: true } }
    depends_on: *after-vault

  component-manager:
    <<: *service
    command:
      [
        serve,
        component-manager,
        --config,
        /etc/signalbox-base.toml,
        --config,
        /etc/signalbox/site.toml,
        --secrets,
        /secrets,
      ]
    environment:
      <<: *environment
      CARBIDE_API_LISTEN: 0.0.0.0:1079
      CARBIDE_API_LISTEN_MODE: tls
    ports:
      - ${SIGNALBOX_PUBLISH_ON:-127.0.0.1}:1079:1079
    volumes:
      - *base-file
      # The whole folder, for the certificates of RMS or NSM.
      - { <<: *site-file, source: "${SIGNALBOX_SITE:-./deploy/compose}", target: /etc/signalbox }
      - { <<: *secrets, volume: { subpath: component-manager, nocopy: true } }
    depends_on: *after-vault

  site-explorer:
    <<: *service
    command:
      [
        serve,
        site-explorer,
        --config,
        /etc/signalbox-base.toml,
        --config,
        /etc/signalbox/site.toml,
        --secrets,
        /secrets,
      ]
    volumes:
      - *base-file
      - *site-file
      - { <<: *secrets, volume: { subpath: site-explorer, nocopy: true } }
    depends_on: *after-gateways

  switch-controller:
    <<: *service
    command:
      [
        serve,
        switch-controller,
        --config,
        /etc/signalbox-base.toml,
        --config,
        /etc/signalbox/site.toml,
        --secrets,
        /secrets,
      ]
    volumes:
      - *base-file
      - *site-file
      - { <<: *secrets, volume: { subpath: switch-controller, nocopy: true } }
    depends_on: *after-gateways

  rack-controller:
    <<: *service
    command:
      [
        serve,
        rack-controller,
        --config,
        /etc/signalbox-base.toml,
        --config,
        /etc/signalbox/site.toml,
        --secrets,
        /secrets,
      ]
    volumes:
      - *base-file
      - *site-file
      - { <<: *secrets, volume: { subpath: rack-controller, nocopy: true } }
    depends_on: *after-gateways

  config-controller:
    <<: *service
    command:
      [
        serve,
        config-controller,
        --config,
        /etc/signalbox-base.toml,
        --config,
        /etc/signalbox/site.toml,
        --secrets,
        /secrets,
      ]
    volumes:
      - *base-file
      - *site-file
      - { <<: *secrets, volume: { subpath: config-controller, nocopy: true } }
    depends_on: *after-gateways

  console:
    <<: *service
    command:
      [serve, console, --config, /etc/signalbox-base.toml, --config, /etc/signalbox/site.toml, --secrets, /secrets]
    environment:
      <<: *environment
      CARBIDE_API_LISTEN_MODE: tls
      SIGNALBOX_CONSOLE__LISTEN: 0.0.0.0:8080
      SIGNALBOX_CONSOLE__API__ADDRESS: component-manager:1079
    ports:
      # Plain HTTP, and so for this host only.
      - 127.0.0.1:8080:8080
    volumes:
      - *base-file
      - *site-file
      - { <<: *secrets, volume: { subpath: console, nocopy: true } }
    depends_on:
      component-manager: *healthy

  cli:
    <<: *image
    profiles: [cli]
    environment: &as-admin
      SIGNALBOX_API: component-manager:1079
      SIGNALBOX_CERTS: /secrets
      SIGNALBOX_COMMAND: docker compose run --rm cli
    volumes:
      - { <<: *secrets, volume: { subpath: clients/admin, nocopy: true } }
      # For `console add-login --file /console/logins.json`, and for writing the client secret of single sign-on.
      - { <<: *secrets, volume: { subpath: console, nocopy: true }, target: /console, read_only: false }

  simulator:
    <<: *image
    profiles: [simulator]
    command:
      - serve
      - simulator
      - --config=/etc/signalbox-base.toml
      - --config=/etc/signalbox/site.toml
      - --listen=0.0.0.0:8800
      - --racks=${SIGNALBOX_RACKS:-1}
      - --job-ms=400
      - --inventory=/var/lib/signalbox
    restart: unless-stopped
    volumes:
      - *base-file
      - *site-file
      - simulator:/var/lib/signalbox
    healthcheck:
      test: [CMD, signalbox, sim, faults, "--simulator=127.0.0.1:8800"]
      <<: *health-times
    depends_on:
      init: *completed

  simulator-import:
    <<: *image
    profiles: [simulator]
    command: [import, /var/lib/signalbox/expected_racks.json, /var/lib/signalbox/expected_switches.json]
    environment: *as-admin
    volumes:
      - { <<: *secrets, volume: { subpath: clients/admin, nocopy: true } }
      - simulator:/var/lib/signalbox:ro
    depends_on:
      simulator: *healthy
      component-manager: *healthy

volumes:
  # Back this one up apart from the database: it holds the key to every stored password.
  secrets:
  postgres:
  nats:
  simulator:
