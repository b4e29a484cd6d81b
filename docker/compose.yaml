# Put TOCCATA_URL and POSTGRES_PASSWORD in a file named .env beside this one: see docs/running.md.
x-toccata: &toccata
  build:
    context: ..
    dockerfile: docker/Dockerfile
  image: toccata
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    TOCCATA_URL: ${TOCCATA_URL:?the address that people use, such as https://piano.example.org}
    DATABASE_URL: postgres://toccata:${POSTGRES_PASSWORD:?letters and digits}@postgres/toccata
    REDIS_URL: redis://redis:6379/0
    # Only the proxy can reach the web server, so its word on a visitor's address holds.
    FORWARDED_ALLOW_IPS: "*"
  volumes: ["home:/data"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *toccata
    command: [toccata, serve, --host, 0.0.0.0, --port, "8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 2m

  worker:
    <<: *toccata
    command: [toccata, worker, --without-scheduler]
    # Live practice and pages come before uploads.
    cpu_shares: 128
    depends_on:
      web: { condition: service_healthy }

  scheduler:
    <<: *toccata
    command: [toccata, scheduler]
    depends_on:
      web: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: toccata
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, toccata]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds nothing that can't be lost: jobs are rows in the database.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  https:
    image: caddy:2
    restart: unless-stopped
    ports: ["80:80", "443:443"]
    environment:
      TOCCATA_URL: ${TOCCATA_URL}
      TOCCATA_WEB: web:8000
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    depends_on: [web]

volumes:
  home:
  database:
  certificates:
