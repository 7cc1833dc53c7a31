# The game of examples/fleet on three hosts, with NATS, PostgreSQL, bots and Prometheus: docker compose up --build
name: fleet

x-program: &program
  build: .
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped

x-host: &host
  <<: *program
  environment:
    MAYFLY_LISTEN: tls://0.0.0.0:7777
    MAYFLY_CERT_FILE: /secrets/server/cert.pem
    MAYFLY_KEY_FILE: /secrets/server/key.pem
    MAYFLY_TOKEN_KEY_FILE: /secrets/server/token.key
    MAYFLY_AUDIENCE: fleet
    MAYFLY_CLUSTER: tls://nats:4222
    MAYFLY_CLUSTER_TRUST: /secrets/server/cert.pem
    MAYFLY_CLUSTER_PASSWORD_FILE: /secrets/server/nats.password
    MAYFLY_STORE: postgresql://mayfly@postgres:5432/postgres?sslmode=verify-full&sslrootcert=/secrets/server/cert.pem
    MAYFLY_STORE_PASSWORD_FILE: /secrets/server/postgres.password
    MAYFLY_ADMIN: 0.0.0.0:9090
    MAYFLY_ADMIN_TOKEN_FILE: /secrets/admin/admin.token
    MAYFLY_DRAIN_TIME: "5"
    MAYFLY_LOG_FORMAT: json
  volumes:
    - server-secrets:/secrets/server:ro
    - admin-secrets:/secrets/admin:ro
  depends_on:
    nats: {condition: service_started}
    postgres: {condition: service_healthy}
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9090/readyz"]
    interval: 5s
    timeout: 3s
    start_period: 30s
  stop_grace_period: 30s

x-service: &service
  restart: unless-stopped
  # The owner of the secrets.
  user: "65534:65534"
  depends_on:
    secrets: {condition: service_completed_successfully}

services:
  # Makes the keys and passwords on the first start, and fresh tokens on each.
  secrets:
    <<: *program
    restart: "no"
    command: make-secrets /secrets/server /secrets/clients /secrets/admin fleet nats postgres
    volumes:
      - server-secrets:/secrets/server
      - client-secrets:/secrets/clients
      - admin-secrets:/secrets/admin
      # Mounted here first, so that it gets its owner from this image.
      - store:/store

  nats:
    <<: *service
    image: nats:2.9
    command: --config /secrets/server/nats.conf --tls --tlscert /secrets/server/cert.pem --tlskey /secrets/server/key.pem
    volumes: [server-secrets:/secrets/server:ro]

  postgres:
    <<: *service
    image: postgres:15
    command: -l -c ssl_cert_file=/secrets/server/cert.pem -c ssl_key_file=/secrets/server/key.pem
    environment:
      PGDATA: /store/postgres
      POSTGRES_USER: mayfly
      POSTGRES_DB: postgres
      POSTGRES_PASSWORD_FILE: /secrets/server/postgres.password
    volumes:
      - store:/store
      - server-secrets:/secrets/server:ro
    healthcheck:
      test: [CMD, pg_isready, --dbname, "postgresql://mayfly@127.0.0.1:5432/postgres"]
      interval: 2s
      start_period: 30s

  host1:
    <<: *host
    command: fleet-host --public-url tls://host1:7777
  host2:
    <<: *host
    command: fleet-host --public-url tls://host2:7777
  host3:
    <<: *host
    command: fleet-host --public-url tls://host3:7777

  bots:
    <<: *program
    command: >-
      fleet-bots tls://host1:7777 tls://host2:7777 tls://host3:7777
      --tokens /secrets/clients --trust /secrets/clients/cert.pem --server-name fleet
    volumes: [client-secrets:/secrets/clients:ro]
    depends_on:
      host1: {condition: service_healthy}

  prometheus:
    <<: *service
    image: prom/prometheus:v2.42.0
    command: --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus --web.listen-address=0.0.0.0:9091
    ports: ["127.0.0.1:9091:9091"]
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - admin-secrets:/secrets/admin:ro
      - metrics:/prometheus
    healthcheck:
      test: [CMD, wget, --quiet, -O, /dev/null, "http://127.0.0.1:9091/-/ready"]
      interval: 5s
      timeout: 3s

volumes:
  store:
  metrics:
  server-secrets:
  client-secrets:
  admin-secrets:
