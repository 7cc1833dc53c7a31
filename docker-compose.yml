# The arena with a store, captures, a worker, three bots and Prometheus: docker compose up --build
name: arena

x-program: &program
  build: .
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped

x-client: &client
  <<: *program
  volumes: [client-secrets:/secrets/clients:ro]
  depends_on:
    server: {condition: service_healthy}

services:
  # Makes the keys on the first start, and fresh tokens on each.
  secrets:
    <<: *program
    restart: "no"
    command: make-secrets /secrets/server /secrets/clients /secrets/admin server ant bee cricket
    volumes:
      - server-secrets:/secrets/server
      - client-secrets:/secrets/clients
      - admin-secrets:/secrets/admin

  server:
    <<: *program
    command: arena-server
    environment:
      MAYFLY_LISTEN: tls://0.0.0.0:7777
      MAYFLY_CERT_FILE: /secrets/server/cert.pem
      MAYFLY_KEY_FILE: /secrets/server/key.pem
      MAYFLY_TOKEN_KEY_FILE: /secrets/server/token.key
      MAYFLY_AUDIENCE: arena
      MAYFLY_STORE: /store/arena.db
      MAYFLY_CAPTURE: /captures/arena-{time}.mayfly
      MAYFLY_ADMIN: 0.0.0.0:9090
      MAYFLY_ADMIN_TOKEN_FILE: /secrets/admin/token
      MAYFLY_LOG_FORMAT: json
    ports: ["127.0.0.1:7777:7777"]
    volumes:
      - store:/store
      - captures:/captures
      - server-secrets:/secrets/server:ro
      - admin-secrets:/secrets/admin:ro
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, curl, --fail, --silent, --header, "@/secrets/admin/header", "http://127.0.0.1:9090/readyz"]
      interval: 5s
      timeout: 3s
      start_period: 30s
    stop_grace_period: 30s

  worker:
    <<: *client
    command: arena-worker tls://server:7777 --trust /secrets/clients/cert.pem --token-file /secrets/clients/worker.token

  ant:
    <<: *client
    command: arena-client tls://server:7777 --name ant --trust /secrets/clients/cert.pem --token-file /secrets/clients/ant.token
  bee:
    <<: *client
    command: arena-client tls://server:7777 --name bee --trust /secrets/clients/cert.pem --token-file /secrets/clients/bee.token
  cricket:
    <<: *client
    command: arena-client tls://server:7777 --name cricket --trust /secrets/clients/cert.pem --token-file /secrets/clients/cricket.token

  prometheus:
    image: prom/prometheus:v2.42.0
    restart: unless-stopped
    command: --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus --web.listen-address=0.0.0.0:9091
    ports: ["127.0.0.1:9091:9091"]
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - admin-secrets:/secrets/admin:ro
      - metrics:/prometheus
    depends_on:
      server: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, --quiet, -O, /dev/null, "http://127.0.0.1:9091/-/ready"]
      interval: 5s
      timeout: 3s

volumes:
  store:
  captures:
  metrics:
  server-secrets:
  client-secrets:
  admin-secrets:
