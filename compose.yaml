# Glitchwatch with Redis, Prometheus and Grafana, for trying it out on one machine:
#
#   export GLITCHWATCH_KEY=$(openssl rand -hex 24)
#   docker compose up --build
name: glitchwatch

services:
  glitchwatch:
    build: .
    read_only: true
    cap_drop: [ALL]
    environment:
      GLITCHWATCH_API_KEYS: ${GLITCHWATCH_KEY:?make one with `openssl rand -hex 24`}:admin
      GLITCHWATCH_STORE: redis://redis:6379
      GLITCHWATCH_STORE_PASSWORD: ${GLITCHWATCH_KEY}
      GLITCHWATCH_WAIT_FOR_STORE: "60"
    ports: ["127.0.0.1:8080:8080"]
    stop_grace_period: 35s
    depends_on: [redis]

  redis:
    image: redis:7.4
    command: >-
      redis-server --requirepass ${GLITCHWATCH_KEY} --appendonly yes --maxmemory 1gb --maxmemory-policy noeviction
    volumes: ["redis:/data"]

  prometheus:
    image: prom/prometheus:v3.5.0
    configs:
      - {source: scraping, target: /etc/prometheus/prometheus.yml}
      - {source: alerts, target: /etc/prometheus/alerts.yaml}
    ports: ["127.0.0.1:9090:9090"]

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_ADMIN_PASSWORD: ${GLITCHWATCH_KEY}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/glitchwatch.json
    configs:
      - {source: datasource, target: /etc/grafana/provisioning/datasources/prometheus.yaml}
      - {source: dashboard, target: /etc/grafana/glitchwatch.json}
    ports: ["127.0.0.1:3000:3000"]

volumes:
  redis:

configs:
  alerts:
    file: helm/glitchwatch/files/alerts.yaml
  dashboard:
    file: helm/glitchwatch/files/dashboard.json
  scraping:
    content: |
      rule_files: [alerts.yaml]
      scrape_configs:
        - job_name: glitchwatch
          scrape_interval: 15s
          authorization: {credentials: "${GLITCHWATCH_KEY}"}
          static_configs:
            - targets: ["glitchwatch:8080"]
  datasource:
    content: |
      apiVersion: 1
      datasources:
        - {name: Prometheus, type: prometheus, access: proxy, url: "http://prometheus:9090", isDefault: true}
