# Toolwire on PostgreSQL and Redis. Put POSTGRES_PASSWORD, other settings and providers' keys in .env.
# See docs/deployment.md.
services:
  web:
    build: .
    command: ["serve", "--workers", "2"]
    restart: unless-stopped
    # For a TLS proxy on this machine.
    ports: ["127.0.0.1:8765:8765"]
    env_file: .env
    environment:
      DATABASE_URL: postgres://toolwire:${POSTGRES_PASSWORD:?set it in .env}@postgres/toolwire
      REDIS_URL: redis://redis
      TOOLWIRE_PUBLIC_URL: ${TOOLWIRE_PUBLIC_URL:-http://localhost:8765}
      # Through Docker's bridge, the proxy's requests come from a private address.
      TOOLWIRE_TRUSTED_PROXIES: ${TOOLWIRE_TRUSTED_PROXIES:-172.16.0.0/12}
    volumes: ["data:/data"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: toolwire
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "toolwire"]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    command: ["redis-server", "--save", ""]
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 2s
      retries: 30

volumes:
  data:
  postgres:
