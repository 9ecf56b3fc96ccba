# Three servers on one machine, reachable from that machine alone. Not run by the project's tests, which have no Docker
# engine: see docs/cluster.md for what has been checked.
#
#   printf 'POSTGRES_PASSWORD=%s\nNATS_PASSWORD=p%s\n' $(openssl rand -hex 16) $(openssl rand -hex 16) >deploy/.env
#   docker compose --file deploy/compose.yaml up
name: worldhold

x-server: &server
  image: worldhold
  restart: unless-stopped
  stop_grace_period: 30s
  volumes: [world:/world]
  # Guests' secrets travel in the clear, which is safe only while the ports below stay on loopback.
  environment: { GUESTS: anywhere, TLS: "off" }
  depends_on:
    prepare: { condition: service_completed_successfully }

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [-c, max_connections=200]
    environment:
      POSTGRES_USER: worldhold
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it into deploy/.env}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, worldhold]
      interval: 2s
      retries: 30

  nats:
    image: nats:2.10
    restart: unless-stopped
    command: [--user, worldhold, --pass, "${NATS_PASSWORD:?put it into deploy/.env}"]

  prepare:
    image: worldhold
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: [prepare]
    volumes: [world:/world]
    environment:
      DATABASE_URL: postgresql://worldhold:${POSTGRES_PASSWORD}@postgres/worldhold
      NATS_URL: nats://worldhold:${NATS_PASSWORD}@nats:4222
      GAME: ${GAME:-}
    depends_on:
      postgres: { condition: service_healthy }
      nats: { condition: service_started }

  server1:
    <<: *server
    command: [serve, server1, "127.0.0.1:7771"]
    ports: ["127.0.0.1:7771:7770/tcp", "127.0.0.1:7771:7770/udp"]

  server2:
    <<: *server
    command: [serve, server2, "127.0.0.1:7772"]
    ports: ["127.0.0.1:7772:7770/tcp", "127.0.0.1:7772:7770/udp"]

  server3:
    <<: *server
    command: [serve, server3, "127.0.0.1:7773"]
    ports: ["127.0.0.1:7773:7770/tcp", "127.0.0.1:7773:7770/udp"]

volumes:
  database:
  world:
