# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --build
services:
  inference:
    build:
      args:
        EXTRAS: "[cuda]"
    environment:
      ADSUM_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
