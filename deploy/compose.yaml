# kemd on PostgreSQL, with Prometheus and Grafana, for one machine. See docs/deployment.md.
name: kemd

x-kemd: &kemd
  image: kemd:0.1.1
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["kemd:/var/lib/kemd"]

services:
  # kemd itself never generates a master key for PostgreSQL.
  master-key:
    <<: *kemd
    build: {context: .., dockerfile: deploy/Dockerfile}
    entrypoint: [sh, -c, "test -e /var/lib/kemd/master.key || kemctl master-key generate"]
    network_mode: none
    healthcheck: {disable: true}

  kemd:
    <<: *kemd
    environment:
      KEMD_STORE_URL: postgres://kemd@postgres/kemd
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for the database}
    ports: ["127.0.0.1:8443:8443"]
    # timeouts.drain, and time to close the store.
    stop_grace_period: 15s
    restart: unless-stopped
    depends_on:
      master-key: {condition: service_completed_successfully}
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: kemd
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which is closed while the image is still creating the database.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, kemd]
      interval: 2s
      retries: 30
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v2.53.0
    command: [--config.file=/etc/prometheus/prometheus.yaml, --storage.tsdb.path=/prometheus]
    volumes:
      - ./prometheus/prometheus.yaml:/etc/prometheus/prometheus.yaml:ro
      - ./helm/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:11.6.0
    environment:
      # Anyone on this machine may look, and nobody can log in.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/kemd.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/kemd.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/kemd.yaml:ro
      - ./helm/files/dashboard.json:/etc/grafana/dashboards/kemd.json:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  kemd:
  postgres:
  prometheus:
