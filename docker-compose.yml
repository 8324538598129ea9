# Step Three for a firm. docs/deployment.md says what to put in .env, which holds the two passwords.
name: stepthree

x-settings: &settings
  STEPTHREE_DATABASE_URL: postgresql://stepthree:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/stepthree
  STEPTHREE_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  STEPTHREE_ALLOWED_HOSTS: ${STEPTHREE_ALLOWED_HOSTS:-localhost}
  STEPTHREE_PUBLIC_URL: ${STEPTHREE_PUBLIC_URL:-http://localhost:8000}

x-logging: &logging
  driver: local
  options: { max-size: 20m, max-file: "5" }

x-stepthree: &stepthree
  build: .
  init: true
  logging: *logging
  environment: *settings
  volumes:
    - data:/data
  networks: [inside]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *stepthree
  command: [worker]
  environment:
    <<: *settings
    STEPTHREE_WORKERS: ${STEPTHREE_WORKERS:-}
  healthcheck:
    test: [CMD, stepthree, worker, --check]
    interval: 60s
    timeout: 30s
    start_period: 120s

services:
  migrate:
    <<: *stepthree
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *stepthree
    command: [serve, --host, 0.0.0.0, --port, "8000", --workers, "0"]
    # Only this machine can connect. Other machines come through a TLS proxy on it.
    ports: ["127.0.0.1:8000:8000"]
    networks: [inside, outside]
    environment:
      <<: *settings
      # What connects to the published port arrives from this network's gateway.
      FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-${OUTSIDE_SUBNET:-10.213.83.0/28}}
      STEPTHREE_OIDC_ISSUER: ${STEPTHREE_OIDC_ISSUER:-}
      STEPTHREE_OIDC_CLIENT_ID: ${STEPTHREE_OIDC_CLIENT_ID:-}
      STEPTHREE_OIDC_CLIENT_SECRET: ${STEPTHREE_OIDC_CLIENT_SECRET:-}
    volumes:
      - data:/data
      - backups:/backups
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      timeout: 15s
      start_period: 60s

  worker: *worker

  worker-gpu:
    <<: *worker
    profiles: [gpu]
    environment: *settings
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: all, capabilities: [gpu] }

  postgres:
    image: postgres:15
    user: postgres
    logging: *logging
    environment:
      POSTGRES_USER: stepthree
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [inside]
    restart: unless-stopped
    healthcheck:
      # Over TCP, since the server that runs during the first initialization answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, stepthree]
      interval: 5s
      retries: 12

  redis:
    image: redis:7
    user: redis
    logging: *logging
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD:?set it in .env}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes:
      - redis:/data
    networks: [inside]
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s
      retries: 12

networks:
  inside: { internal: true }
  outside:
    ipam:
      config: [{ subnet: "${OUTSIDE_SUBNET:-10.213.83.0/28}" }]

volumes:
  data: {}
  # Made once with `docker volume create stepthree_backups`. `down --volumes` removes no external volume.
  backups: { external: true, name: stepthree_backups }
  postgres: {}
  redis: {}
