# For a Prometheus on the compose project's network. The alerts expect the job's name.
global:
  scrape_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: adsum
    dns_sd_configs:
      - {names: [gateway], type: A, port: 9100}
