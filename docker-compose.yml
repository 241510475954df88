# `deploy/make-env` writes the secrets to `.env`. See docs/deployment.md.
services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: adsum
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, adsum]
      interval: 5s
      retries: 12
    restart: unless-stopped

  inference:
    build:
      context: .
      dockerfile: deploy/inference.Dockerfile
    environment:
      ADSUM_DEVICE: cpu
      ADSUM_MODEL: ${ADSUM_MODEL:-xception5}
    healthcheck:
      # It listens only once its networks are warm.
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 50051), 2)"]
      interval: 5s
      retries: 24
    stop_grace_period: 15s
    restart: unless-stopped

  gateway:
    build:
      context: .
      dockerfile: deploy/gateway.Dockerfile
    environment:
      ADSUM_DATABASE_URL: postgresql://adsum:${POSTGRES_PASSWORD:?run deploy/make-env}@postgres:5432/adsum
      ADSUM_ADMIN_KEY: ${ADSUM_ADMIN_KEY:?run deploy/make-env}
      ADSUM_ENCRYPTION_KEY: ${ADSUM_ENCRYPTION_KEY:?run deploy/make-env}
      ADSUM_INFERENCE_ADDRESS: inference:50051
    ports:
      # Plain HTTP, so it stays on the host's loopback, for a TLS proxy to forward to.
      - 127.0.0.1:${ADSUM_PORT:-8000}:8000
    volumes:
      - photos:/data
    depends_on:
      postgres:
        condition: service_healthy
      inference:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      retries: 6
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  database:
  photos:
