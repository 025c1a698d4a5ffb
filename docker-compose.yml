# The five apps and the trainer, on PostgreSQL. Set the two variables below (docs/operator.md), then:
#   docker compose up --build --scale duration=3
name: bidwright

x-settings: &settings
  BIDWRIGHT_API_KEYS: ${BIDWRIGHT_API_KEYS:?make a key with "bidwright keys new"}
  BIDWRIGHT_DRAIN_SECONDS: "2"
  BIDWRIGHT_SELECTOR_URL: http://selector:8000
  BIDWRIGHT_CONTRACTOR_BFPM_URL: http://contractor-bfpm:8000
  BIDWRIGHT_DURATION_URL: http://duration:8000
  BIDWRIGHT_WORKBENCH_URL: http://workbench:8000
  # Passed on if you set them: for your proxy, and for single sign-on.
  BIDWRIGHT_TRUSTED_PROXIES: ${BIDWRIGHT_TRUSTED_PROXIES:-}
  BIDWRIGHT_OIDC_ISSUER: ${BIDWRIGHT_OIDC_ISSUER:-}
  BIDWRIGHT_OIDC_CLIENT_ID: ${BIDWRIGHT_OIDC_CLIENT_ID:-}
  BIDWRIGHT_OIDC_CLIENT_SECRET: ${BIDWRIGHT_OIDC_CLIENT_SECRET:-}
  BIDWRIGHT_OIDC_GROUPS: ${BIDWRIGHT_OIDC_GROUPS:-}
  BIDWRIGHT_SESSION_HOURS: ${BIDWRIGHT_SESSION_HOURS:-}

x-app: &app
  build: {context: ., dockerfile: deploy/Dockerfile, target: serving}
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  stop_grace_period: 30s
  environment: *settings
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz', timeout=3)"]
    interval: 10s

x-app-with-data: &app-with-data
  <<: *app
  depends_on:
    postgres: {condition: service_healthy}
  environment:
    <<: *settings
    BIDWRIGHT_DATABASE_URL: postgresql://bidwright@postgres:5432/bidwright
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for the database}

services:
  gateway:
    <<: *app
    command: [serve, gateway, --host, 0.0.0.0, --port, "8000"]
    # Loopback only, since keys and bids need TLS: put your proxy in front.
    ports: ["127.0.0.1:8000:8000"]
    depends_on: [selector, contractor-bfpm, duration, workbench]

  selector:
    <<: *app-with-data
    command: [serve, selector, --host, 0.0.0.0, --port, "8000"]

  contractor-bfpm:
    <<: *app
    command: [serve, contractor-bfpm, --host, 0.0.0.0, --port, "8000"]

  duration:
    <<: *app-with-data
    command: [serve, duration, --host, 0.0.0.0, --port, "8000"]

  workbench:
    <<: *app-with-data
    command: [serve, workbench, --host, 0.0.0.0, --port, "8000"]

  trainer: &trainer
    <<: *app-with-data
    build: {context: ., dockerfile: deploy/Dockerfile, target: training}
    command: [serve, trainer, --host, 0.0.0.0, --port, "8000"]
    volumes: ["files:/home/bidwright"]

  # Any command, with PyTorch. It writes to the volume `files`, from which the trainer can hand a file out:
  #   docker compose run --rm training db backup monday.bwdb
  #   docker compose cp trainer:/home/bidwright/monday.bwdb .
  training:
    <<: *trainer
    command: [--help]
    profiles: [training]
    restart: "no"
    healthcheck: {disable: true}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: bidwright
      POSTGRES_PASSWORD: *password
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bidwright]
      interval: 5s

volumes:
  database:
  files:
