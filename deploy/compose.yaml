# A hive on PostgreSQL, with a daily backup. Copy example.env to .env, fill it in, and run: docker compose up -d
name: bhived

x-bhived: &bhived
  image: localhost/bhived
  build: {context: .., dockerfile: deploy/Dockerfile}
  env_file: [.env]
  environment:
    BHIVED_API_URL: postgresql://bhived@database/bhived
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose one in .env}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  database:
    image: docker.io/library/postgres:17
    environment:
      POSTGRES_USER: bhived
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bhived]
      interval: 5s
      retries: 20
    restart: unless-stopped

  hive:
    <<: *bhived
    # Only this machine reaches it. Put a proxy with HTTPS in front.
    ports: ["${HIVE_ADDRESS:-127.0.0.1:8710}:8710"]
    volumes: ["indexes:/var/lib/bhived"]
    depends_on: {database: {condition: service_healthy}}
    stop_grace_period: 20s

  backup:
    <<: *bhived
    image: localhost/bhived-backup
    command: [sh, /opt/bhived/backup.sh, /backups]
    volumes: ["backups:/backups"]
    healthcheck: {disable: true}
    depends_on: {hive: {condition: service_healthy}}

volumes:
  backups:
  database:
  indexes:
