# A team hub: two hubs on PostgreSQL, behind a TLS proxy. docs/team.md says what goes in .env, beside this file.
name: memory-hub

x-hub: &hub
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  command:
    - serve
    - --json
    - --lan
    - --plain-http
    - --public-url=https://${HUB_HOST:?the name by which clients reach the hub}
    - --proxy=${HUB_NETWORK:-172.30.73}.2
  environment:
    HUB_DATABASE_URL: postgresql://hub@database:5432/hub
    # Apart from the URL, where some characters would need escaping.
    PGPASSWORD: ${HUB_DATABASE_PASSWORD:?make one with `openssl rand -hex 24`}
    HUB_METRICS_TOKEN: ${HUB_METRICS_TOKEN:-}
  networks: [front, back]
  depends_on:
    database:
      condition: service_healthy
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:7391/ready', timeout=4)"]
    interval: 5s
    timeout: 5s
    start_period: 2m
  # The drain, and then the calls in flight.
  stop_grace_period: 60s
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  hub1:
    <<: *hub
    hostname: hub1
    volumes:
      - hub1:/data
      - &models models:/data/models
      - &settings ./team/config.toml:/data/config.toml:ro
      - &rules ./team/scrub:/data/scrub:ro

  hub2:
    <<: *hub
    hostname: hub2
    volumes: ["hub2:/data", *models, *settings, *rules]

  database:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: hub
      POSTGRES_DB: hub
      POSTGRES_PASSWORD: ${HUB_DATABASE_PASSWORD:?make one with `openssl rand -hex 24`}
    # The detail of an error quotes the row that caused it.
    command: [postgres, -c, log_error_verbosity=terse]
    volumes: ["database:/var/lib/postgresql"]
    networks: [back]
    shm_size: 256mb
    healthcheck:
      # Over TCP, since the image's first set-up runs a server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hub, --dbname=hub]
      interval: 5s
      timeout: 5s
      start_period: 1m
    stop_grace_period: 60s
    restart: unless-stopped

  proxy:
    image: caddy:2.11
    environment:
      HUB_HOST: ${HUB_HOST:?the name by which clients reach the hub}
    ports: ["443:443"]
    volumes: ["./team/Caddyfile:/etc/caddy/Caddyfile:ro"]
    secrets: [cert, key]
    networks:
      front:
        ipv4_address: ${HUB_NETWORK:-172.30.73}.2
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
      interval: 5s
      timeout: 5s
    restart: unless-stopped

secrets:
  cert:
    file: ${HUB_CERT:?the path of a PEM certificate chain for HUB_HOST}
  key:
    file: ${HUB_KEY:?the path of its private key}

networks:
  front:
    ipam:
      config:
        # The hubs trust the proxy's address, so it lies outside the range that Docker hands out.
        - subnet: ${HUB_NETWORK:-172.30.73}.0/24
          ip_range: ${HUB_NETWORK:-172.30.73}.128/25
  back:
    internal: true

volumes:
  database:
  models:
  hub1:
  hub2:
