# Prometheus's configuration in deploy/docker/compose.yml. The name "worker" resolves to every replica.
global: { scrape_interval: 15s, evaluation_interval: 15s }
rule_files: [rules.yml]
scrape_configs:
  - job_name: urlsieve-worker
    dns_sd_configs: [{ names: [worker], type: A, port: 9464 }]
  - job_name: urlsieve-api
    static_configs: [{ targets: ["api:8080"] }]
