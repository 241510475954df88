# `deploy/make-env HOST_NAME` writes the secrets to `.env`. See docs/deployment.md.
x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

services:
  postgres:
    <<: *service
    image: postgres:17
    user: postgres
    command: [postgres, -c, max_connections=300, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: adsum
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-env}
    shm_size: 256m
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, adsum]
      interval: 5s
      retries: 12

  inference:
    <<: *service
    build:
      context: .
      dockerfile: deploy/inference.Dockerfile
    environment:
      ADSUM_DEVICE: cpu
      ADSUM_MODEL: ${ADSUM_MODEL:-xception5}
      ADSUM_THREADS: ${ADSUM_THREADS:-}
      ADSUM_LOG_FORMAT: ${ADSUM_LOG_FORMAT:-json}
      ADSUM_LOG_LEVEL: ${ADSUM_LOG_LEVEL:-}
      ADSUM_INFERENCE_TOKEN: ${ADSUM_INFERENCE_TOKEN:?run deploy/make-env}
    healthcheck:
      # It listens only once its networks are warm.
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 50051), 2)"]
      interval: 5s
      retries: 24
    stop_grace_period: 15s

  gateway:
    <<: *service
    build:
      context: .
      dockerfile: deploy/gateway.Dockerfile
    # Any other ADSUM_* setting goes in that file too.
    env_file: .env
    environment:
      ADSUM_PUBLIC_URL: https://${SITE_NAME:?run deploy/make-env}
      ADSUM_DATABASE_URL: postgresql://adsum:${POSTGRES_PASSWORD:?run deploy/make-env}@postgres:5432/adsum
      ADSUM_ADMIN_KEY: ${ADSUM_ADMIN_KEY:?run deploy/make-env}
      ADSUM_ENCRYPTION_KEY: ${ADSUM_ENCRYPTION_KEY:?run deploy/make-env}
      ADSUM_INFERENCE_ADDRESS: inference:50051
      ADSUM_INFERENCE_TOKEN: ${ADSUM_INFERENCE_TOKEN:?run deploy/make-env}
      # It publishes no port, so every request from outside has come through the proxy.
      ADSUM_TRUSTED_PROXIES: "*"
      ADSUM_METRICS_HOST: 0.0.0.0
      ADSUM_METRICS_PORT: "9100"
    networks: [default, front]
    read_only: true
    mem_limit: 2g
    volumes:
      - photos:/data
      - backups:/backups
      # Large uploads wait here, on disk.
      - /tmp
    depends_on:
      postgres:
        condition: service_healthy
      inference:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      retries: 6
    stop_grace_period: 40s

  proxy:
    <<: *service
    build:
      context: deploy
      dockerfile: proxy.Dockerfile
    environment:
      SITE_NAME: ${SITE_NAME:?run deploy/make-env}
      SITE_TLS: ${SITE_TLS:-}
    # The image's program carries this capability, and does not start without it.
    cap_add: [NET_BIND_SERVICE]
    networks: [front]
    ports:
      - 443:8443
    volumes:
      - certificates:/data
    depends_on:
      gateway:
        condition: service_healthy
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "8443"]
      interval: 10s

networks:
  front:

volumes:
  backups:
  certificates:
  database:
  photos:
